package setup

import (
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/proc"
)

// A hookGroup is one item in an event's list, in the format of both tools.
type hookGroup struct {
	Hooks []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"` // seconds
	Async   bool   `json:"async,omitempty"`
	Rewake  bool   `json:"asyncRewake,omitempty"`
}

type eventHooks struct {
	event conversation.Event
	group hookGroup
}

// hooksFor returns what fleet adds to each of a tool's events.
func hooksFor(tool conversation.Tool, program string) []eventHooks {
	const (
		quick   = 10
		parting = 3         // the most that Codex allows as a turn or a session is cut
		forever = 2_000_000 // 23 days; much more overflows a JavaScript timer
	)
	command := proc.QuotePath(program) + " hook"
	run := hookCommand{Type: "command", Command: command, Timeout: quick}
	last := hookCommand{Type: "command", Command: command, Timeout: parting}
	wait := hookCommand{Type: "command", Command: command + " --wait", Timeout: forever, Async: tool == conversation.Codex, Rewake: tool == conversation.Claude}
	on := func(event conversation.Event, hooks ...hookCommand) eventHooks {
		return eventHooks{event, hookGroup{Hooks: hooks}}
	}
	shared := []eventHooks{
		on(conversation.UserPromptSubmit, run, wait), // the turn may never reach Stop
		on(conversation.PermissionRequest, run),
		on(conversation.PostToolUse, run),
		on(conversation.Stop, run, wait),
		on(conversation.SessionEnd, last),
	}
	if tool == conversation.Codex { // it runs SessionStart only as a turn begins
		return append(shared, on(conversation.SessionStart, run), on(conversation.Interrupt, last))
	}
	return append(shared, on(conversation.SessionStart, run, wait), on(conversation.PostToolUseFailure, run), on(conversation.StopFailure, run))
}

// ours reports whether setup wrote the group, whatever path fleet had then.
func (g hookGroup) ours() bool {
	for _, h := range g.Hooks {
		program, isHook := strings.CutSuffix(strings.TrimSuffix(h.Command, " --wait"), " hook")
		if !isHook || !isFleet(strings.Trim(program, `'"`)) {
			return false
		}
	}
	return len(g.Hooks) > 0
}

func isFleet(program string) bool {
	return strings.TrimSuffix(filepath.Base(program), ".exe") == "fleet"
}

// A claudeServer is an MCP server in Claude Code's settings.
type claudeServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// AlwaysLoad keeps the tools from being hidden behind a search.
	AlwaysLoad bool `json:"alwaysLoad"`
}

func claudeServerFor(program string) claudeServer {
	return claudeServer{Command: program, Args: []string{"mcp"}, AlwaysLoad: true}
}

// claudeRules let an agent that is woken with no one watching deal with its
// mail. The commands that can send a file are left for Claude Code to ask about.
func claudeRules() []string {
	rules := []string{"mcp__fleet"}
	for _, verb := range strings.Fields("join fleets inbox read thread search done sent who status watch claim claims release") {
		rules = append(rules, "Bash(fleet "+verb+":*)")
	}
	return rules
}

// codexServer follows the command in Codex's table for the server. Codex hides
// its environment from a server, asks before each call, and cuts a long wait.
const codexServer = `args = ["mcp"]
env_vars = ["FLEET_ROOT", "FLEET_HOME", "FLEET_DIR", "FLEET_AS", "FLEET_MACHINE", "FLEET_SUPERVISED", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"]
default_tools_approval_mode = "approve"
tool_timeout_sec = 3600
`
