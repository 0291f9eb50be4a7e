package mcp_test

import (
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
)

func TestAPersonsClientEditsPrompts(t *testing.T) {
	t.Parallel()
	machine := nodetest.Started(t, "laptop")
	machine.Fleet("init", "shop")
	person := connect(t, machine, t.TempDir(), "--person")
	person.call("prompt_get", `{}`, `\ntool.who +default`)
	person.call("prompt_get", `{"id":"task.brief.write"}`, `placeholders: repo.*upheld by code too: Do not push`)
	person.call("prompt_set", `{"id":"tool.who","text":"Roll call. {{x}}","dry_run":true}`, `^warning: \{\{x\}\} is unknown.*\+Roll call.*dry run$`)
	person.call("prompt_get", `{"id":"tool.who"}`, `from the default`)
	person.call("prompt_set", `{"id":"tool.who","text":" "}`, `^error: .*cannot be empty`)
	person.call("prompt_set", `{"id":"tool.who","text":"Roll call.","this_fleet":true}`, `saved for this fleet`)
	person.call("prompt_get", `{"id":"tool.who"}`, `from the fleet.*Roll call.$`)
	person.call("session_prompt_get", `{"name":"api"}`, `^error: .*api`)

	listed, err := connect(t, machine, t.TempDir()).ListTools(t.Context(), nil)
	machine.Must(err)
	require.True(t, slices.ContainsFunc(listed.Tools, func(tool *sdk.Tool) bool { return tool.Description == "Roll call." }))
	require.False(t, slices.ContainsFunc(listed.Tools, func(tool *sdk.Tool) bool { return tool.Name == "prompt_set" || tool.Name == "remember" }))

	person.call("prompt_set", `{"id":"tool.who","reset":true,"this_fleet":true}`, `reset for this fleet`)
	person.call("prompt_get", `{"id":"tool.who"}`, `from the default`)
}
