package claude

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

func arguments(spec harness.Spec) []string {
	args := []string{"-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose",
		"--permission-mode=acceptEdits", "--permission-prompt-tool=stdio",
		"--tools=" + strings.Join(offered(spec), ","), "--settings=" + settings(spec), "--mcp-config=" + servers(spec)}
	if spec.Abilities != nil {
		args = append(args, "--strict-mcp-config")
	}
	if spec.Fragments {
		args = append(args, "--include-partial-messages")
	}
	if spec.Model != "" {
		args = append(args, "--model="+spec.Model)
	}
	if spec.BudgetNanos > 0 {
		args = append(args, "--max-budget-usd="+strconv.FormatFloat(float64(spec.BudgetNanos)/1e9, 'f', -1, 64))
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
