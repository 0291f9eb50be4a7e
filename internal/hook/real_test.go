package hook_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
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
			want(t, s.card("api").Tool, name)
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
			want(t, s.Finish(s.Command("fleet", "doctor")).Stdout, "under /hooks")
			s.TrustCodexHooks()
			s.Fleet("doctor")

			model.Script("",
				Shell("touch ~/escaped || echo sandboxed-$((6*7))"),
				Shell(`fleet join --as api && fleet send --to orch --subject "from inside" --body hi && fleet claim 'src/**'`),
				MCP("fleet", "send", map[string]any{"to": []string{"orch"}, "subject": "through MCP", "body": "hi"}))
			s.CodexHeadless("get to work").Wait()
			model.Requests()[3].Expect("sandboxed-42", "end your turn", "Work with other coding agents")
			want(t, s.Fleet("inbox", "--as", "orch"), "from api: from inside", "from api: through MCP")
			want(t, s.Fleet("claims"), "src/**", "api")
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
	want(t, laptop.Fleet("inbox", "--as", "web"), "no unread")
	want(t, laptop.Fleet("wake", "--as", "web"), "1 of 20")
	want(t, desktop.Fleet("wake", "--as", "api"), "1 of 20")
}

// No node runs here.
func TestRealClaudeCodeThroughTheLifeOfAConversation(t *testing.T) {
	s := newShop(t)
	s.Fleet("config", "set", "watch.every", "100ms")
	claude := s.claude()
	terminal := s.joinAndRest(claude, "api")

	s.send("api", "migrate", "--type", "task")
	claude.model.Next().Expect("from orch: migrate").Answer(Shell("sh -c 'echo allowed'"))
	s.awaitAPI(protocol.Blocked)
	terminal.Confirm("Do you want to proceed?")
	running := claude.model.Next()
	s.wantAPI(protocol.Busy, "")
	running.Answer(Say("Migrated."))
	s.awaitAsleep("api", protocol.WakeHook)

	terminal.Submit("/compact")
	claude.model.Next().Answer(Say("<summary>Some work was done.</summary>"))
	terminal.Await("Compacted")
	s.send("api", "after compaction")
	claude.model.Next().Expect("You are api", "You owe replies", "from orch: after compaction").Answer(Say("Noted."))
	s.awaitAsleep("api", protocol.WakeHook)

	// The conversation gets a new id here, of which the MCP server is not told.
	terminal.Submit("/clear")
	terminal.AwaitGone("Noted.")
	s.send("api", "after clearing")
	claude.model.Next().Expect("You are api", "from orch: after clearing").Answer(MCP("fleet", "status", args{"status": "busy", "task": "by tool"}))
	claude.model.Next().Expect("api: busy (by tool)").Answer(Shell("fleet status busy --task 'by shell'"))
	claude.model.Next().Expect("api: busy (by shell)").Answer(Say("Noted."))
	s.awaitAsleep("api", protocol.WakeHook)

	terminal.Signal(syscall.SIGKILL)
	s.awaitAPI(protocol.Offline)

	s.send("api", "while away")
	s.ClaudeTerminal("--continue")
	claude.model.Next().Expect("from orch: while away").Answer(Say("Back."))
	s.awaitAsleep("api", protocol.WakeHook)
}

func TestRealCodexThroughTheLifeOfAConversation(t *testing.T) {
	s := newShop(t)
	codex := s.codex()
	terminal := codex.terminal("--ask-for-approval", "on-request")
	terminal.Submit("get to work")
	codex.model.Next().Answer(Shell("fleet join --as api"))
	codex.model.Next().Answer(Call("exec_command", args{"cmd": "true", "sandbox_permissions": "require_escalated", "justification": "May I?"}))
	s.awaitAPI(protocol.Blocked)
	terminal.Dismiss("May I?")
	s.awaitAPI(protocol.Idle)

	terminal.Submit("/compact")
	terminal.Await("compacted")
	terminal.Submit("carry on")
	codex.model.Next("carry on").Expect("You are api").Answer(Say("Noted."))
	s.awaitAsleep("api", protocol.WakeQueue)

	terminal.Submit("/quit")
	s.awaitAPI(protocol.Offline)
}

// Codex's newest models call every tool from a script.
func TestRealCodexInCodeMode(t *testing.T) {
	s := newShop(t)
	codex := s.codex()
	s.Run("git", "init", "--quiet")
	s.Fleet("claim", "--as", "orch", "billing/**")
	run := codex.headless("get to work", "--model", "gpt-6-sol")
	codex.model.Next().Answer(Call("exec", `text(await tools.mcp__fleet__join({name: "api"}))`))
	joined := codex.model.Next().Expect("joined as api")
	s.send("api", "use euros")
	joined.Answer(Call("exec", `await tools.apply_patch("*** Begin Patch\n*** Add File: billing/a\n+a\n*** End Patch")`))
	codex.model.Next().Expect("from orch: use euros", "someone else has claimed").Answer(Say("Done."))
	run.Wait()
}

func TestRealInspectorListsAndCallsTheTools(t *testing.T) {
	s := newShop(t)
	s.Env["FLEET_AS"] = "orch"
	s.Fleet("join", "--as", "api")
	want(t, s.Inspect("--method", "tools/list"), `"name": "send"`, `"name": "wait"`, `"name": "claim"`)
	want(t, s.Inspect("--method", "tools/call", "--tool-name", "send", "--tool-arg", `to=["api"]`, "subject=inspected", "body=hello"), "(note) to api")
	want(t, s.Fleet("inbox", "--as", "api"), "from orch: inspected")
}
