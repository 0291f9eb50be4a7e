package mcp_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/skill"
)

// A client talks to the built `fleet mcp`.
type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, machine nodetest.Machine, workDir string, flags ...string) client {
	t.Helper()
	server := machine.Command(append([]string{"mcp"}, flags...)...)
	server.Dir = workDir
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	machine.Must(err)
	t.Cleanup(func() { _ = session.Close() })
	return client{session, t}
}

// call checks a tool's answer against a pattern, and returns its last group. A
// refusal starts with "error: ".
func (c client) call(tool, arguments, pattern string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Errorf("%s: %v", tool, err)
		return ""
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError {
		text = "error: " + text
	}
	match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(text)
	if match == nil {
		c.t.Errorf("%s %s answered %q, want %s", tool, arguments, text, pattern)
		return ""
	}
	return match[len(match)-1]
}

func TestTwoClientsHoldAConversation(t *testing.T) {
	t.Parallel()
	machine := nodetest.New(t, "laptop")
	machine.Fleet("init", "shop")
	machine.Fleet("join", "--as", "orch")
	orch, api := connect(t, machine, t.TempDir(), "--as", "orch"), connect(t, machine, t.TempDir())

	api.call("inbox", `{}`, `^error: say who you are`)
	api.call("join", `{"name":"api","role":"payments"}`, `^joined as api on laptop`)
	api.call("status", `{"status":"busy","task":"waiting"}`, `^api: busy \(waiting\)$`)
	api.call("wait", `{"timeout":0}`, `^no new messages \(timeout\)$`)

	woken := make(chan string)
	go func() { woken <- api.call("wait", `{}`, `^(\w+)  task  from orch: Refunds\n.*\n> Half up\.$`) }()
	machine.AwaitOutput("listening", "who")
	orch.call("who", `{}`, `api +busy .*listening`)
	id := orch.call("send", `{"to":["api"],"type":"task","subject":"Refunds","body":"Half up."}`, `^sent (\w+) \(task\) to api$`)
	if got := <-woken; got != id {
		t.Errorf("woken by %s, want %s", got, id)
	}
	orch.call("sent", `{"open":true}`, `api \(seen\)`)
	api.call("context_put", `{"topic":"notes","text":"Long."}`, `^wrote context/api--notes.md$`)
	api.call("reply", `{"id":"`+id+`","body":"Merged."}`, `\(reply\) to orch$`)
	api.call("done", `{"all":true}`, `^done `+id+`$`)
	orch.call("inbox", `{"type":"reply"}`, `> Merged\.$`)
	orch.call("read", `{"id":"`+id[:8]+`"}`, `handled`)
	orch.call("thread", `{"id":"`+id+`"}`, `Half up.*Merged`)
	orch.call("search", `{"text":"long"}`, `^context/api--notes.md`)
	orch.call("context_get", `{"name":"api--notes"}`, `^Long\.$`)

	api.call("claim", `{"targets":["src/**"]}`, `^claimed src/\*\* as api`)
	orch.call("claim", `{"targets":["src/a.go"]}`, `^error: .*api holds`)
	orch.call("claims", `{}`, `src/\*\* +- +api`)
	api.call("release", `{}`, `^released src/\*\*$`)
	api.call("handoff", `{"to":"orch","topic":"refunds","goal":"g"}`, `\(handoff\) to orch`)

	machine.Fleet("init", "bridge")
	api.call("who", `{"fleet":"bridge"}`, `^NAME[^\n]*\nfleet: no one has joined bridge`)
	api.call("who", `{}`, `orch`)
}

func TestBadCallsAreRefusedAndACancelledWaitShowsNothing(t *testing.T) {
	t.Parallel()
	machine := nodetest.New(t, "laptop")
	machine.Fleet("init", "shop")
	machine.Fleet("join", "--as", "api")
	work, secret := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	machine.Must(os.WriteFile(secret, []byte("x"), 0o600))
	machine.Must(os.WriteFile(filepath.Join(work, "log.txt"), []byte("x"), 0o600))
	machine.Must(os.Symlink(secret, filepath.Join(work, "link")))
	api := connect(t, machine, work, "--as", "api")

	api.call("send", `{"to":["apu"],"subject":"x","body":"x"}`, `^error: .*did you mean api\?`)
	api.call("send", `{"to":["api"],"subject":"x","body":"x","type":"memo"}`, `^error: .*memo`)
	api.call("send", `{"to":["api"],"subject":"x","body":"x","from":"orch"}`, `^error: .*from`)
	for _, outside := range []string{secret, "link", "../002/secret"} {
		quoted, _ := json.Marshal(outside)
		api.call("send", `{"to":["api"],"subject":"x","body":"x","attach":[`+string(quoted)+`]}`, `^error: .*only those can be attached`)
	}

	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = api.CallTool(ctx, &sdk.CallToolParams{Name: "wait"}) }()
	machine.AwaitOutput("listening", "who")
	cancel()
	machine.AwaitOutput(`"listening":false`, "who", "--json")
	api.call("send", `{"to":["api"],"subject":"x","body":"x","attach":["log.txt"]}`, `^sent`)
	api.call("done", `{"all":true}`, `^left 1 unread`)
}

// Models differ in how they split text, but take over 3 bytes of English or
// JSON to a token. The benchmark makes a real count.
func TestTheSkillAndToolsAreCheap(t *testing.T) {
	t.Parallel()
	const budget, bytesPerToken = 2500, 3.4
	machine := nodetest.New(t, "laptop")
	listed, err := connect(t, machine, t.TempDir()).ListTools(t.Context(), nil)
	machine.Must(err)
	tools, _ := json.Marshal(listed.Tools)
	text, _ := skill.Files.ReadFile("SKILL.md")
	if size := len(tools) + len(text); float64(size) > budget*bytesPerToken || !strings.Contains(string(tools), `"enum":["task"`) {
		t.Errorf("%d bytes of skill, and %d of tools: %s", len(text), len(tools), tools)
	}
}

func TestALongCallReportsProgress(t *testing.T) {
	t.Parallel()
	machine := nodetest.New(t, "laptop")
	machine.Fleet("init", "shop")
	machine.Fleet("join", "--as", "api")
	ctx, heard := context.WithCancel(t.Context())
	defer heard()
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { heard() }}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), &sdk.CommandTransport{Command: machine.Command("mcp", "--as", "api")}, nil)
	machine.Must(err)
	defer session.Close()
	wait := &sdk.CallToolParams{Name: "wait", Arguments: json.RawMessage(`{"timeout":60}`)}
	wait.SetProgressToken("token")
	if _, err := session.CallTool(ctx, wait); ctx.Err() == nil {
		t.Errorf("the wait was silent to its end: %v", err)
	}
}
