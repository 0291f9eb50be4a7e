//go:build unix

package steward_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAPersonsOwnClientSpeaksForThemButNeverApproves(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop")
	server := h.Command("mcp", "--person")
	server.Env = append(slices.Clone(h.Env), "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=0b6e2d52-6d0e-4c1e-9d55-0e2f4a1b7c33")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	h.Must(err)
	defer session.Close()
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		h.Must(err)
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "chat chat_history lead_start lead_status lead_stop orders prompt_get prompt_set session_prompt_get steer steers tasks" {
		t.Fatalf("it offers %s", got)
	}
	use := func(tool string, input with) string {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: input})
		h.Must(err)
		return result.Content[0].(*sdk.TextContent).Text
	}
	h.Says(use("lead_start", with{}), "epoch 1")
	use("chat", with{"text": "from my client" + call("open_order", with{"goal": "Export CSV", "why": "w", "done_when": "d"})})
	h.hears("The person says: from my client")
	h.rest()
	h.Says(use("orders", with{}), "export-csv  open")
	use("steer", with{"name": "export-csv", "text": "sooner"})
	h.hears("about the order export-csv: sooner")
	h.Says(use("lead_stop", with{}), "stopped")

	supervised := h.Command("mcp", "--person")
	supervised.Env = append(slices.Clone(h.Env), "FLEET_SUPERVISED=1")
	output, _ := supervised.CombinedOutput()
	h.Says(string(output), "not for an agent")
}

func TestAtATerminal(t *testing.T) {
	t.Parallel()
	h, user := newHost(t, "laptop"), fleettest.NewMachine(t, "laptop")
	user.Env["FLEET_HOME"], user.Env["FLEET_ROOT"] = string(h.Home), h.Root
	unseen := func(terminal *fleettest.Terminal, prompt, text string) {
		terminal.Await(prompt)
		terminal.Press(text)
		terminal.Press("Enter")
	}
	start := user.Terminal("sh", "-c", "fleet lead start; read _")
	unseen(start, "Create one now? [Y/n]", "y")
	unseen(start, "A passphrase for the approval key:", "sesame42")
	unseen(start, "Once more:", "sesame42")
	start.Await("locked by a passphrase")

	h.Fleet("chat", "earlier\n@say I remember", "--wait")
	chat := user.Terminal("fleet", "chat")
	chat.Await("I remember")
	chat.Submit(`a question\`)
	chat.Submit(strings.TrimSpace(call("request_secret", with{"name": "TOKEN", "reason": "to ship"})))
	chat.Await("-- the lead waits on you: 1 secret")
	secret := user.Terminal("sh", "-c", "fleet secret set; read _")
	unseen(secret, "TOKEN, for laptop:", "hunter2hunter2")
	secret.Await("set, fingerprint")
	h.hears("Secret TOKEN is set")
	if screens := start.Screen() + secret.Screen(); strings.Contains(screens, "sesame42") || strings.Contains(screens, "hunter2") {
		t.Fatalf("what was typed shows:\n%s", screens)
	}
	h.Says(h.do("remember", with{"text": "The token is hunter2hunter2"}), "TOKEN")
	h.Counts(h.Fleet("memory", "show"), "hunter2", 0)
	chat.Submit("/quit")
	testbin.Eventually(t, "the chat ends", func() bool { return !chat.Running() })
}

func TestQuietHoursHoldNotificationsBack(t *testing.T) {
	t.Parallel()
	notes, now := filepath.Join(t.TempDir(), "notes"), time.Now().UTC()
	h := newHost(t, "laptop", "notify.command", "cat >>"+notes, "timezone", "UTC", "notify.quiet", now.Add(-time.Hour).Format("15:04")+"-"+now.Add(time.Hour).Format("15:04"))
	h.Refuses("such as 22:00-08:00", "config", "set", "notify.quiet", "night")
	h.Fleet("spawn", "a", "--repo", "shop", "--kind", "read", "--prompt", "@ask permission in the night")
	h.need(state.Permission, "in the night")
	h.Kill() // a node looks at once when it starts
	standin.Start(h.Machine)
	h.Fleet("lead", "start")
	h.do("decide", with{"question": "Also in the night?", "advice": "yes"})
	time.Sleep(time.Second) // twice what a notification waits
	if _, err := os.Stat(notes); err == nil {
		t.Fatal("it notified in quiet hours")
	}
	h.Fleet("config", "set", "notify.quiet", now.Add(2*time.Hour).Format("15:04")+"-"+now.Add(-2*time.Hour).Format("15:04"))
	h.do("nudge", with{"text": "In the morning"})
	h.until("both are notified", func(*lead.Board) bool {
		data, _ := os.ReadFile(notes)
		return strings.Count(string(data), "Also in the night?") == 1 && strings.Count(string(data), "In the morning") == 1
	})
}
