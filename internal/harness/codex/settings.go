package codex

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
)

// settings is what we need to know of Codex's settings, once ours are laid
// over the user's.
type settings struct {
	Provider string `json:"model_provider"`
	Agents   struct{ Enabled *bool }
	Servers  map[string]json.RawMessage `json:"mcp_servers"`
}

// Goals start turns by themselves. A login shell or its snapshot would put the
// real coding tools back on PATH. Endless retries would hide a lost connection.
const switchedOff = `agents.enabled features.memories features.goals features.shell_snapshot allow_login_shell
	features.unbounded_connection_retries check_for_update_on_startup`

func arguments(spec harness.Spec) []string {
	off := switchedOff
	if spec.Abilities != nil {
		off += " features.apps features.plugins features.image_generation features.sleep_tool features.tool_suggest"
	}
	if !spec.Can(harness.Shell) && !spec.Can(harness.ReadFiles) { // Codex reads files with its shell
		off += " features.shell_tool features.view_image"
	}
	if !spec.Can(harness.Skills) {
		off += " skills.include_instructions"
	}
	args := []string{"app-server"}
	if spec.Can(harness.AskPerson) {
		args = append(args, "-c", "features.default_mode_request_user_input=true")
	} else {
		off += " tools.experimental_request_user_input.enabled"
	}
	if !spec.Can(harness.Web) {
		args = append(args, "-c", `web_search="disabled"`)
	}
	for key := range strings.FieldsSeq(off) {
		args = append(args, "-c", key+"=false")
	}
	return args
}

func (r *run) threadParams() threadParams {
	// Each turn names the real sandbox. Named here, a writable one would add
	// the worktree to the user's trusted projects.
	params := threadParams{Cwd: r.spec.Dir, Model: r.spec.Model, Instructions: r.spec.Instructions, Sandbox: "read-only", Approval: "on-request"}
	if r.spec.ReadOnly() {
		params.Approval = "never" // no one can grant it a write
	}
	params.Config = &threadConfig{Servers: map[string]server{}}
	if r.spec.Abilities != nil {
		for name := range r.settings.Servers {
			params.Config.Servers[name] = server{}
		}
	}
	for _, s := range r.spec.Servers {
		const day = 24 * 60 * 60 // a tool may wait for another agent's answer
		params.Config.Servers[s.Name] = server{Enabled: true, Command: s.Command, Args: append([]string{}, s.Args...), Env: s.Env, Approval: "approve", Required: true, Timeout: day}
	}
	return params
}

func (r *run) turnParams() turnParams {
	params := turnParams{ThreadID: r.thread, Effort: r.spec.Effort}
	switch {
	case r.spec.Confine != nil:
		params.Sandbox = sandbox{Type: "externalSandbox", Network: json.RawMessage(`"enabled"`)}
	case r.spec.ReadOnly():
		params.Sandbox = sandbox{Type: "readOnly"}
	default:
		params.Sandbox = sandbox{Type: "workspaceWrite", Network: json.RawMessage(`true`), Roots: []string{filepath.Join(r.spec.Dir, ".git")}}
	}
	if !r.spec.Can(harness.Shell) && !r.spec.Can(harness.ReadFiles) && !r.spec.Can(harness.EditFiles) {
		params.Environments = []struct{}{} // the only way to be rid of apply_patch
	}
	return params
}
