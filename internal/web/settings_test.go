package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
)

func TestEditingAPrompt(t *testing.T) {
	needChromium(t)
	r := newRig(t)
	r.Start()
	const editor = "[data-editor] textarea"
	ours, _ := prompts.Find("lead.wake")
	b := r.open("prompts")
	b.sees(".prompt code", "fleet brief")
	b.fill("#filter input", "nothing like it")
	b.sees(".empty", "No prompt matches")
	b.fill("#filter input", "LEAD.WAKE")
	b.seesNo("main .empty", "")
	b.seesNo(".prompt", "brief.worker")
	b.click(".prompt", "lead.wake")
	b.fill(editor, " ")
	b.click("#save", "")
	b.sees(".outcome .error code", "fleet prompts reset lead.wake")
	b.seesNo(".outcome", "`")
	b.fill(editor, "Wake up.\nRight to left: \u202e.")
	b.click("#check", "")
	b.sees(".outcome .warning", "{{events}}")
	assert.Contains(t, r.Fleet("prompts", "show", "lead.wake"), "{{events}}")

	b.do(chromedp.Reload())
	b.await(`document.querySelector(%s)?.value.startsWith("Wake up.")`, editor)
	b.click("#save", "")
	b.sees(".outcome", "Saved.")
	b.sees("#warnings", "{{events}}")
	b.seesNo(".outcome .warning", "")
	b.sees("#compared ins", "Wake up.")
	b.holds(editor, "Wake up.\nRight to left: \u202e.")
	assert.Contains(t, r.Fleet("prompts", "show", "lead.wake", "--json"), `"text":"Wake up.\nRight to left: \u202e."`)

	// A save from elsewhere neither takes the edit away, nor is lost under it.
	b.fill(editor, "Mine")
	r.MustPipe("Theirs", "prompts", "edit", "lead.wake", "--file", "-")
	b.sees("#compared ins", "Theirs")
	b.holds(editor, "Mine")
	b.click("#save", "")
	b.sees("#marks", "contested")
	b.sees("#editing .card pre", "Theirs")
	b.click("#to-default", "")
	b.confirm()
	b.sees(".outcome", "Reset.")
	b.holds(editor, ours.Default)

	// These two are as an older version of fleet would have left them.
	older := strings.Replace(ours.Default, "Events:", "News:", 1)
	for _, revision := range []ledger.Revision{
		{Subject: state.PromptPrefix + "lead.wake", Default: older, Text: "Good morning.\n" + older},
		{Subject: state.PromptPrefix + "lead.gone", Default: "Old", Text: "My old words"},
	} {
		_, err := r.Ledger("shop").Revise(revision)
		r.Must(err)
	}
	b.visit("prompts")
	b.sees(`[id="prompt-lead.gone"]`, "no longer applies")
	b.click(".prompt", "outdated")
	b.sees("#update ins", "Events:")
	b.click("#update button", "Take the merge")
	b.seesNo("#update", "")
	b.holds(editor, "Good morning.\n"+ours.Default)
	b.visit("prompt?id=lead.gone")
	b.sees("#retired", "never sends")
	b.holds(editor, "My old words")
	b.click("#to-default", "")
	b.confirm()
	b.sees("main", "As fleet ships them")
	b.seesNo(".prompt", "lead.gone")
	b.visit("prompt?id=<b>gone")
	b.sees(".empty code", "fleet prompts list")
	b.sees(".empty", "<b>gone")
}

func TestSettings(t *testing.T) {
	needChromium(t)
	r := newRig(t)
	r.Start()
	b := r.open("instructions")
	b.fill("#instructions-shop textarea", "Write in British English.")
	b.click("#instructions-shop button", "Save")
	b.sees(".outcome", "Saved.")
	r.Says(r.Fleet("instructions", "show", "--this-fleet"), "British")

	b.click(".tabs a", "Memory")
	b.fill(`[name="memory.cap.file"]`, "30")
	b.enter(0)
	b.sees("#toasts", "Saved, for all")
	long := "- A fact that is a good deal longer than the cap allows."
	b.fill("[data-editor] textarea", long)
	b.click("[id^=memory-] button", "Save")
	b.sees(".outcome .error", "30")
	b.holds("[data-editor] textarea", long)
	b.fill("[data-editor] textarea", "- A short fact.")
	b.click("[id^=memory-] button", "Save")
	b.sees("#files", "of 30")
	r.Says(r.Fleet("memory", "show"), "A short fact")
	b.click("#history button", "Undo")
	b.await(`document.querySelector("[data-editor] textarea").value === ""`)

	b.click(".tabs a", "Automatic turns")
	b.choose(`[name="lead.auto"]`, "false")
	b.fill(`[name="lead.turns"]`, "500")
	b.enter(0)
	b.sees(".outcome .error", "from 1 to 50")
	r.Says(r.Fleet("config", "get", "lead.auto"), "true")
	b.fill(`[name="lead.turns"]`, "5")
	b.enter(0)
	r.AwaitOutput("5", "config", "get", "lead.turns")
	r.Says(r.Fleet("config", "get", "lead.auto"), "false")

	b.click(".tabs a", "Profiles")
	b.fill("#profile- [name=name]", "quick")
	b.fill("#profile- [name=model]", "small")
	b.enter(0)
	b.sees("#profile-quick", "")
	r.Says(r.Fleet("config", "get", "profiles.quick.model"), "small")
	b.click("#profile-quick button", "Remove")
	b.seesNo("#profile-quick", "")
}
