// Package claude drives Claude Code through its stream-json protocol.
package claude

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/harness/release"
)

// Harness implements [harness.Harness].
type Harness struct{ launch.Tool }

// Tool is Claude Code as it is installed by default.
var Tool = launch.Tool{Product: release.ClaudeCode, Command: []string{"claude"}}

var configFolder = launch.Folder{
	Variable: "CLAUDE_CONFIG_DIR", Default: ".claude",
	Link:  []string{"*.md", "rules", "skills", "commands", "plugins", "hooks", "output-styles"},
	Copy:  []string{"settings.json", "~/.claude.json"},
	Login: ".credentials.json",
}

// switchedOff is set twice: the user's settings outrank the environment, and
// some of it is read before any settings are.
var switchedOff = confine.Env{
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1", "CLAUDE_CODE_DISABLE_CRON": "1",
	"DISABLE_AUTOUPDATER": "1",
	"ENABLE_TOOL_SEARCH":  "false", // no run is offered the search, and it would still add a placeholder tool
}

// builtIn is an allow-list, so a tool that a later version adds stays off.
var builtIn = map[harness.Ability][]string{
	harness.ReadFiles: {"Read", "Grep", "Glob"},
	harness.EditFiles: {"Edit", "Write", "NotebookEdit"},
	harness.Shell:     {"Bash"},
	harness.Web:       {"WebFetch", "WebSearch"},
	harness.Skills:    {"Skill"},
	harness.AskPerson: {"AskUserQuestion", "EnterPlanMode", "ExitPlanMode"},
}

// Probe implements [harness.Harness].
func (h Harness) Probe(ctx context.Context, env []string) (harness.Info, error) {
	return launch.Probe(env, func(spec harness.Spec) (*run, error) {
		spec.Abilities = []harness.Ability{} // none of the user's MCP servers need start
		return h.open(ctx, spec, "--no-session-persistence", "--safe-mode")
	}, func(r *run) (harness.Info, error) { return r.info, nil })
}

// Start implements [harness.Harness].
func (h Harness) Start(ctx context.Context, spec harness.Spec) (harness.Run, error) {
	r, err := h.open(ctx, spec)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (h Harness) open(ctx context.Context, spec harness.Spec, more ...string) (*run, error) {
	process, err := launch.Prepare(h.Tool, spec, configFolder)
	if err != nil {
		return nil, err
	}
	maps.Copy(process.Env, switchedOff)
	if spec.Confine != nil {
		process.Env["CLAUDE_CODE_TMPDIR"] = spec.Confine.Temp
	}
	r := &run{Process: process, session: spec.Resume, denied: spec.Denied, messages: map[string]string{}}
	args := []string{"--resume=" + spec.Resume}
	if spec.Resume == "" {
		r.session = uuid.NewString()
		args = []string{"--session-id=" + r.session}
	}
	read := func() { launch.ReadLines(process, r.handle) }
	return r, process.Start(ctx, slices.Concat(args, arguments(spec), more), read, func(ctx context.Context) error { return r.greet(ctx, h.Tool, spec) })
}
