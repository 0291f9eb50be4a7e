package hook_test

import (
	"syscall"
	"testing"

	. "github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/protocol"
)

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

func TestRealClaudeCodeKeepsMailFromItsSubagent(t *testing.T) {
	s := newShop(t)
	s.Env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
	claude := s.claude()
	run := claude.headless("get to work")
	claude.model.Next().Answer(Shell("fleet join --as api"))
	claude.model.Next().Answer(Call("Agent", args{"description": "Look around", "prompt": "look around", "subagent_type": "general-purpose"}))
	helper := claude.model.Next("look around")
	s.send("api", "use euros")
	helper.Answer(Shell("echo looked"))
	if helper = claude.model.Next("looked"); helper.Contains("use euros") {
		t.Error("the subagent was given the mail")
	}
	helper.Answer(Say("Nothing here."))
	claude.model.Next("get to work").Expect("from orch: use euros").Answer(Say("Done."))
	run.Wait()
}
