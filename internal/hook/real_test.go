package hook_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

// The tests here run the real Claude Code and Codex, set up by `fleet setup`.

type args = map[string]string

// A tool is one of the two, on a machine.
type tool struct {
	model    *Model
	headless func(prompt string, flags ...string) *Process
	terminal func(flags ...string) *Terminal
	wake     protocol.Wake
}

func (s shop) claude() tool {
	model := s.InstallClaude()
	s.Fleet("setup", "claude")
	return tool{model, s.ClaudeHeadless, s.ClaudeTerminal, protocol.WakeHook}
}

func (s shop) codex() tool {
	model := s.InstallCodex()
	s.Fleet("setup", "codex")
	s.TrustCodexHooks()
	return tool{model, s.CodexHeadless, s.CodexTerminal, protocol.WakeQueue}
}

// joinAndRest opens a terminal in which the agent joins and ends its turn.
func (s shop) joinAndRest(tool tool, name string) *Terminal {
	s.t.Helper()
	terminal := tool.terminal()
	terminal.Submit("join as " + name)
	tool.model.Next().Answer(MCP("fleet", "join", args{"name": name}))
	tool.model.Next().Expect("joined as "+name, "end your turn").Answer(Say("Waiting."))
	s.awaitAsleep(name, tool.wake)
	return terminal
}

func TestRealToolsGetMailMidTurnAndAreWarnedOfClaims(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]func(shop) tool{"claude-code": shop.claude, "codex": shop.codex} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			tool, gate := install(s), s.NewGate()
			s.Run("git", "init", "--quiet")
			s.Fleet("claim", "--as", "orch", "billing/**", "--why", "moving to cents")
			run := tool.headless("get to work")
			tool.model.Next().Answer(Shell("fleet join --as api"))

			// The command fails, which in Claude Code is an event of its own.
			tool.model.Next().Expect("joined as api").Answer(Shell(gate.Command() + "; exit 7"))
			gate.AwaitReached()
			s.wantAPI(protocol.Busy, "")
			s.send("api", "use euros")
			gate.Open()
			tool.model.Next().Expect("not from your user", "from orch: use euros\n> about use euros").
				Answer(Create(filepath.Join(s.Project, "billing", "tax.go"), "package billing"))

			last := tool.model.Next().Expect("someone else has claimed", "moving to cents")
			last.Answer(Say("Done."))
			if run.Wait() != 0 || strings.Count(last.Text, "from orch: use euros") != 1 {
				t.Fatalf("want a clean exit, and the mail once:\n%s", last.Text)
			}
			s.wantAPI(protocol.Offline, "")
			testbin.Contains(t, s.card("api").Tool, name)
			s.Fleet("doctor")
		})
	}
}

func TestRealCodexSendsAndClaimsFromItsSandbox(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"user": nil, "project": {"--project"}} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			model := s.InstallCodex()
			s.Run("git", "init", "--quiet")
			s.Fleet(append([]string{"setup", "codex"}, flags...)...)
			testbin.Contains(t, s.Finish(s.Command("fleet", "doctor")).Stdout, "under /hooks")
			s.TrustCodexHooks()
			s.Fleet("doctor")

			model.Script("",
				Shell("touch ~/escaped || echo sandboxed-$((6*7))"),
				Shell(`fleet join --as api && fleet send --to orch --subject "from inside" --body hi && fleet claim 'src/**'`),
				MCP("fleet", "send", map[string]any{"to": []string{"orch"}, "subject": "through MCP", "body": "hi"}))
			s.CodexHeadless("get to work").Wait()
			model.Requests()[3].Expect("sandboxed-42", "end your turn", "Work with other coding agents")
			testbin.Contains(t, s.Fleet("inbox", "--as", "orch"), "from api: from inside", "from api: through MCP")
			testbin.Contains(t, s.Fleet("claims"), "src/**", "api")
		})
	}
}

// Each tool is idle in a terminal, on a machine of its own, when its mail comes.
func TestRealToolsWakeEachOtherAcrossNodes(t *testing.T) {
	t.Parallel()
	laptop, desktop := shop{NewMachine(t, "laptop"), t}, shop{NewMachine(t, "desktop"), t}
	for i, node := range nodetest.Paired(t, "shop", "laptop", "desktop") {
		m := []shop{laptop, desktop}[i]
		m.Env["FLEET_ROOT"], m.Env["FLEET_HOME"] = node.Root, string(node.Home)
	}
	claude, codex := laptop.claude(), desktop.codex()
	desktop.joinAndRest(codex, "api")
	terminal := laptop.joinAndRest(claude, "web")
	laptop.awaitAsleep("api", protocol.WakeQueue)

	terminal.Submit("ask api")
	claude.model.Next("ask api").Answer(MCP("fleet", "send",
		map[string]any{"to": []string{"api"}, "type": "question", "subject": "which port", "body": "For the proxy."}))
	claude.model.Next().Expect("(question) to api").Answer(Say("Asked."))

	woken := codex.model.Next().Expect("[fleet wake-up]", "question  from web: which port\n> For the proxy.")
	id := strings.Fields(desktop.Fleet("inbox", "--as", "api", "--brief"))[0]
	laptop.awaitAsleep("web", protocol.WakeHook)
	woken.Answer(Shell("fleet reply " + id + " --body 'It is 8443.' && fleet done " + id))
	codex.model.Next().Expect("done " + id).Answer(Say("Answered."))

	// No one is there to allow a command, so setup must have.
	claude.model.Next().Expect("[fleet wake-up]", "reply  from api", "> It is 8443.").Answer(Shell("fleet inbox --brief && fleet done --all"))
	claude.model.Next().Answer(Say("The port is 8443."))
	terminal.Await("The port is 8443.")
	laptop.awaitAsleep("web", protocol.WakeHook)
	testbin.Contains(t, laptop.Fleet("inbox", "--as", "web"), "no unread")
	testbin.Contains(t, laptop.Fleet("wake", "--as", "web"), "1 of 20")
	testbin.Contains(t, desktop.Fleet("wake", "--as", "api"), "1 of 20")
}

func TestRealInspectorListsAndCallsTheTools(t *testing.T) {
	s := newShop(t)
	s.Env["FLEET_AS"] = "orch"
	s.Fleet("join", "--as", "api")
	testbin.Contains(t, s.Inspect("--method", "tools/list"), `"name": "send"`, `"name": "wait"`, `"name": "claim"`)
	testbin.Contains(t, s.Inspect("--method", "tools/call", "--tool-name", "send", "--tool-arg", `to=["api"]`, "subject=inspected", "body=hello"), "(note) to api")
	testbin.Contains(t, s.Fleet("inbox", "--as", "api"), "from orch: inspected")
}
