package acp

import (
	"encoding/json"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/harness/release"
)

// OpenCode is the one agent that we know beyond the protocol: how to turn its
// tools off, and that it takes a prompt while a tool runs.
var OpenCode = launch.Tool{Product: release.OpenCode, Command: []string{"opencode", "acp"}}

var openCodeFolders = []launch.Folder{
	{Variable: "XDG_DATA_HOME", Default: ".local/share", Own: []string{"opencode"}, Link: []string{"*"}, Login: "opencode/auth.json"},
	{Variable: "XDG_STATE_HOME", Default: ".local/state"},
	{Variable: "XDG_CONFIG_HOME", Default: ".config", Own: []string{"opencode"}, Link: []string{"*", "opencode/[^.]*"}},
}

var openCodeTools = map[harness.Ability][]string{
	harness.ReadFiles: {"read", "grep", "glob", "list", "lsp"},
	harness.EditFiles: {"edit"},
	harness.Shell:     {"bash"},
	harness.Web:       {"webfetch", "websearch", "codesearch"},
	harness.Skills:    {"skill"},
}

func prepareOpenCode(tool launch.Tool, spec harness.Spec) (*launch.Process, error) {
	process, err := launch.Prepare(tool, spec, openCodeFolders...)
	if err != nil {
		return nil, err
	}
	permissions := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(process.Env["OPENCODE_PERMISSION"]), &permissions) // the user's own, if any
	deny := func(tools ...string) {
		for _, tool := range tools {
			permissions[tool] = json.RawMessage(`"deny"`)
		}
	}
	deny("task")
	for ability, tools := range openCodeTools {
		if !spec.Can(ability) {
			deny(tools...)
		}
	}
	if spec.Abilities != nil {
		deny("todowrite")
	}
	if spec.Confine != nil {
		permissions["external_directory"] = json.RawMessage(`"allow"`) // the confinement decides
	} else if spec.ReadOnly() {
		deny("bash")
	}
	if permissions["external_directory"] == nil && len(spec.Readable) > 0 {
		allowed := map[string]string{}
		for _, dir := range spec.Readable {
			allowed[filepath.Join(dir, "*")] = "allow"
		}
		permissions["external_directory"], _ = json.Marshal(allowed) // text always encodes
	}
	encoded, err := json.Marshal(permissions)
	process.Env["OPENCODE_PERMISSION"], process.Env["OPENCODE_DISABLE_AUTOUPDATE"] = string(encoded), "1"
	return process, err
}
