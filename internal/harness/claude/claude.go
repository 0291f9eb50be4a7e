// Package claude drives Claude Code through its stream-json protocol.
package claude

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// Harness implements [harness.Harness].
type Harness struct{ launch.Tool }

// Tool is Claude Code as it is installed by default.
var Tool = launch.Tool{Name: "claude-code", Command: []string{"claude"}, Package: "@anthropic-ai/claude-code", Oldest: "2.1.328"}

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
	r := &run{Process: process, session: spec.Resume, messages: map[string]string{}}
	args := []string{"--resume=" + spec.Resume}
	if spec.Resume == "" {
		r.session = uuid.NewString()
		args = []string{"--session-id=" + r.session}
	}
	read := func() { launch.ReadLines(process, r.handle) }
	return r, process.Start(ctx, slices.Concat(args, arguments(spec), more), read, func(ctx context.Context) error { return r.greet(ctx, h.Tool, spec) })
}

func arguments(spec harness.Spec) []string {
	args := []string{"-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose",
		"--permission-mode=acceptEdits", "--permission-prompt-tool=stdio",
		"--tools=" + strings.Join(offered(spec), ","), "--settings=" + settings(spec), "--mcp-config=" + servers(spec)}
	if spec.Abilities != nil {
		args = append(args, "--strict-mcp-config")
	}
	if spec.Model != "" {
		args = append(args, "--model="+spec.Model)
	}
	if spec.Effort != "" {
		args = append(args, "--effort="+spec.Effort)
	}
	return args
}

func offered(spec harness.Spec) (tools []string) {
	for _, ability := range slices.Sorted(maps.Keys(builtIn)) {
		// Only confinement can keep a shell from changing files.
		if spec.Can(ability) && (ability != harness.Shell || !spec.ReadOnly() || spec.Confine != nil) {
			tools = append(tools, builtIn[ability]...)
		}
	}
	return tools
}

// settings are laid over the user's, whose own ask and deny rules outrank
// what is allowed here.
func settings(spec harness.Spec) string {
	var s struct {
		AutoMemory  bool        `json:"autoMemoryEnabled"`
		Env         confine.Env `json:"env"`
		Permissions struct {
			Allow []string `json:"allow"`
			Deny  []string `json:"deny"`
		} `json:"permissions"`
	}
	s.Env, s.Permissions.Allow = switchedOff, []string{"Bash", "Skill"}
	if spec.Confine != nil {
		s.Permissions.Allow = append(s.Permissions.Allow, "Read", "Edit", "Write") // they reach no more than the shell
	}
	for _, dir := range spec.Readable {
		s.Permissions.Allow = append(s.Permissions.Allow, "Read(/"+filepath.ToSlash(dir)+"/**)")
	}
	for _, server := range spec.Servers {
		s.Permissions.Allow = append(s.Permissions.Allow, "mcp__"+server.Name)
	}
	for _, name := range launch.CodingTools {
		s.Permissions.Deny = append(s.Permissions.Deny, "Bash("+name+":*)")
	}
	return toJSON(s)
}

func servers(spec harness.Spec) string {
	type server struct {
		Command    string            `json:"command"`
		Args       []string          `json:"args,omitempty"`
		Env        map[string]string `json:"env,omitempty"`
		AlwaysLoad bool              `json:"alwaysLoad"`
	}
	byName := map[string]server{}
	for _, s := range spec.Servers {
		byName[s.Name] = server{s.Command, s.Args, s.Env, true}
	}
	return `{"mcpServers":` + toJSON(byName) + `}`
}

func toJSON(value any) string {
	encoded, _ := json.Marshal(value) // only strings and plain structs come here
	return string(encoded)
}
