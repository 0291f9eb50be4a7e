package runner_test

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/state"
)

func TestAnOrchestratorDirectsThroughMCP(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: h.Command("mcp")}, nil)
	h.Must(err)
	defer session.Close()
	call := func(tool, arguments string) string {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*sdk.TextContent).Text
	}
	const spawn = `{"name":"api","repo":"shop","kind":"read","prompt":"@say found it"}`
	h.Says(call("spawn", spawn), "unknown tool")
	call("join", `{"name":"orch","orchestrator":true}`)
	h.Says(call("spawn", spawn), "api:", "on a")
	h.Says(call("wait", `{"timeout":90}`), "api: finished", "> found it")
	h.Says(call("steer", `{"name":"api","text":"@say more"}`), "queued")
	h.await("api", state.Done)
	h.Says(call("logs", `{"name":"api"}`), "Steer from orch", "agent: more")
	call("steer", `{"name":"api","text":"@say `+strings.Repeat("long ", 2000)+`line"}`)
	h.AwaitOutput("agent: long", "logs", "api")
	if end := call("logs", `{"name":"api"}`); strings.Contains(end, "agent: more") || len(end) > 9<<10 || len(end) < 10 {
		t.Errorf("the end of the transcript is %q", end)
	}

	call("join", `{"name":"worker"}`)
	h.Says(call("stop", `{"name":"api"}`), "worker is neither")
}
