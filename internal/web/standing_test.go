package web_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
)

func TestAuthoring(t *testing.T) {
	r := newWorkingRig(t, "")
	const editor = "[data-editor] textarea"
	b := r.open("standing")
	b.fill(".composer textarea", "Sum up each day")
	b.enter(0)
	b.sees("#reply-0 strong", "draft")
	b.await(`document.querySelector(%s).value.includes("scribe")`, editor)
	b.seesNo("#hush", "")

	// A reply goes on through a reload, until it is stopped.
	b.say("Now take your time", 0)
	b.sees("#reply-1", "Thinking it over")
	b.do(chromedp.Reload())
	b.click("#hush button", "Stop")
	b.sees("#reply-1 .error", "it was stopped")

	var text string
	r.Must(json.Unmarshal([]byte(b.eval(`document.querySelector(%s).value`, editor)), &text))
	b.fill(editor, text+" nonsense")
	b.click("[data-editor] button", "Review")
	b.sees(".outcome .error", "")
	b.holds(editor, text+" nonsense")
	b.fill(editor, strings.Replace(text, "Be brief.", "Be very brief.", 1))
	b.click("[data-editor] button", "Review")
	b.sees("#review", "Be very brief.")
	b.sees("#review", "spend $1.00 a day")
	assert.NotContains(t, r.Fleet("standing", "list"), "scribe")

	// Only what was reviewed can be saved.
	var id string
	r.Must(json.Unmarshal([]byte(b.eval(`new URLSearchParams(location.search).get("id")`)), &id))
	r.Fleet("author", id, "--name", "clerk", "--no-input")
	b.sees("h1", "clerk")
	b.click("#review button", "Save")
	b.sees("#review .error", "changed since that review")
	b.click("[data-editor] button", "Review")
	b.sees("#review h2", "clerk")
	b.click("#review button", "Save")
	b.sees("#state", "active")
	r.Says(r.Fleet("standing", "show", "clerk"), "Be very brief.")

	b.say("Hello\n@say at your service", 0)
	b.sees("[id^=answer-]", "at your service")
	b.visit("standing")
	b.sees("#standing-clerk", "in ")
	b.click("#standing-clerk button", "Run now")
	b.visit("standing-agent?name=clerk&tab=activity")
	b.sees("#activity .item", "summed up")
	b.click(".tabs a", "Memory")
	b.sees("#memory", "Its memory is empty")
	b.click("#pause", "")
	b.sees("#state", "paused")

	b.click("#edit", "")
	b.click("[data-editor] button", "Review")
	b.sees("#review", "It replaces the saved agent")
	b.click(".top button", "Delete draft")
	b.confirm()
	b.click("#new-draft button", "Write it by hand")
	b.sees("h1", "new-agent")
	b.visit("standing")
	b.click("#library-assistant button", "Use")
	b.sees("h1", "assistant")
}
