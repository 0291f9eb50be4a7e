package steward_test

import (
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

func TestSlipsLoseNothingAndNameTheWayForward(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop")
	h.Fleet("lead", "start")

	h.Fleet("memo", "add", "one")
	h.Fleet("memo", "add", "two", "--to", "all")
	h.Says(h.MustPipe("", "memo", "send"), "stays queued", "sent to lead")
	if left := nodetest.Get[[]ops.Item](h, "memo"); len(left) != 1 || left[0].Text != "two" {
		t.Fatalf("want the memo for all still queued; got %+v", left)
	}

	h.do("decide", with{"question": "Tabs or commas?", "advice": "tabs"})
	question := h.need(state.Question, "Tabs").ID
	h.Says(h.Fleet("needs"), "fleet answer 1 rec")
	h.Refuses("a question: run fleet answer 1", "deny", question)
	h.Refuses("a question: run fleet answer 1", "approve", question)
	h.Fleet("answer", "1", "rec")
	h.hears("1: rec")

	h.Says(h.MustPipe("/help\n", "chat"), "/quit leaves")
	h.Says(h.MustPipe("/clear\n", "chat"), "not sent: there is no command /clear")
	h.MustPipe("/exit\n", "chat")
	for _, message := range nodetest.Get[[]ops.ChatMessage](h, "chat", "--history") {
		if strings.HasPrefix(message.Text, "/") {
			t.Errorf("%q was posted", message.Text)
		}
	}

	h.Refuses("put -- before", "chat", "- bullet")
	h.Refuses("the choices are lead.", "prompts", "show", "lead")
	h.Refuses("no passphrase was given", "key", "create")
	h.Refuses("give --own", "memory", "edit", "own")
	token := "Push with ghp_" + strings.Repeat("a1", 18)
	output, _ := h.Pipe(token, "instructions", "edit", "--file", "-")
	h.Says(output, "nothing was saved", "a GitHub token")
	h.Says(h.MustPipe(token, "prompts", "edit", "task.resume", "--file", "-"), "a GitHub token")

	// A sandbox shows an empty home.
	empty := t.TempDir()
	for _, line := range []string{"tasks", "orders", "lead status", "memory show"} {
		cmd := h.Command(strings.Fields(line)...)
		cmd.Env = append(cmd.Env, "FLEET_HOME="+empty)
		output, err := cmd.CombinedOutput()
		h.Says(string(output), "signed state cannot be read here")
		if h.Counts(string(output), "\n", 1); err == nil {
			t.Errorf("fleet %s succeeded", line)
		}
	}
	cmd := h.Command("who")
	cmd.Env = append(cmd.Env, "FLEET_HOME="+empty)
	h.Must(cmd.Run())
}
