package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
)

func TestChat(t *testing.T) {
	r := newWorkingRig(t, "")
	r.Configure("lead.auto", "false")
	b := r.open("chat")
	b.click("#start-lead button", "Start the lead")
	b.sees(".top .badge", "idle")

	b.fill(".composer textarea", "Hello")
	b.enter(shift)
	b.write("@say This is **bold**, and `code`")
	b.enter(0)
	b.sees(".message.lead strong", "bold")
	b.sees(".message.lead code", "code")
	b.holds(".composer textarea", "")

	// While it works, Enter waits for its tool, and with Ctrl or Cmd it does not.
	const lastSaid = `[%s, %s].every((part) => [...document.querySelectorAll(".message.person")].at(-1).textContent.includes(part))`
	for _, modifier := range []int64{ctrl, cmd} {
		b.sees(".top .badge", "idle")
		b.say("Work"+standin.NewLatch(t).Tool(), 0)
		b.sees(".composer .hint", "cuts that tool short")
		b.sees(".composer .hint", "read when the current tool returns")
		b.await(lastSaid, "Work", "delivered")
		b.say("Later", 0)
		b.await(lastSaid, "Later", "queued")
		b.say("At once", modifier)
		b.await(lastSaid, "At once", "acknowledged")
	}
	var hurried []string
	for _, message := range nodetest.Get[[]ops.ChatMessage](r, "chat", "--history", "--last", "50") {
		if message.Now {
			hurried = append(hurried, message.Text)
		}
	}
	assert.Equal(t, []string{"At once", "At once"}, hurried)

	file := filepath.Join(t.TempDir(), "mockup.txt")
	r.Must(os.WriteFile(file, []byte("a sketch"), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#attach input"), []string{file}))
	b.sees("#attach output", "mockup.txt")
	b.say("Like this", 0)
	b.click(".message.person .chip", "mockup")
	b.sees("main pre", "a sketch")

	b.visit("agents")
	b.await(find+`.textContent === "lead"`, ".agents a", "lead")
	b.click(".agents a", "lead")
	b.await(`document.querySelector("main h1").textContent === "Agents / lead"`)

	b.visit("chat")
	b.say("Plan it"+call("remember", "text", "Deploys are on Fridays.")+call("decide", "decision", "Use commas")+
		`@call checklist {"items": [{"text": "Add the route"}]}`+call("spawn_agent", "name", "route", "kind", "read", "prompt", "Look"), 0)
	b.sees(".report", "route")
	b.sees("#checklist", "Add the route")
	b.click(".event button", "Undo")
	b.sees(".event", "Memory, undone")
	b.seesNo(".event button", "Undo")
	assert.NotContains(t, r.Fleet("memory", "show"), "Fridays")

	b.click("#decisions summary", "Use commas")
	b.fill("#decisions [name=text]", "Use semicolons")
	b.fill("#decisions [name=reason]", "Excel")
	b.click("#decisions button", "Replace")
	b.sees("#decisions summary", "Use semicolons")
	b.click("#checklist .tick button", "")
	b.seesNo("#checklist", "Add the route")

	b.click("#stop-lead button", "Stop")
	b.confirm()
	b.sees("#start-lead", "No lead is running")
}
