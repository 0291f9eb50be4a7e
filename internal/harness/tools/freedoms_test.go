package tools_test

import (
	"context"
	"fmt"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/harness"
)

// useFreedoms is a turn that does what ACP allows, and OpenCode happens not to.
func useFreedoms(ctx context.Context, client *sdk.AgentSideConnection) (sdk.PromptResponse, error) {
	update := func(session, fields string) {
		fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":%q,"update":{%s}}}`+"\n", session, fields)
	}
	say := func(session, id, text string) {
		update(session, fmt.Sprintf(`"sessionUpdate":"agent_message_chunk","messageId":%q,"content":{"type":"text","text":%q}`, id, text))
	}
	ask := func(call sdk.ToolCallUpdate) string {
		answer, err := client.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: "only", ToolCall: call, Options: []sdk.PermissionOption{
			{OptionId: "always", Name: "always", Kind: sdk.PermissionOptionKindAllowAlways},
			{OptionId: "never", Name: "never", Kind: sdk.PermissionOptionKindRejectAlways},
		}})
		if err != nil || answer.Outcome.Selected == nil {
			return "none"
		}
		return string(answer.Outcome.Selected.OptionId)
	}
	update("only", `"sessionUpdate":"tool_call","toolCallId":"changed","title":"Preparing","kind":"read"`)
	update("only", `"sessionUpdate":"tool_call_update","toolCallId":"changed","title":"Fetch a page","kind":"fetch"`)
	answers := ask(sdk.ToolCallUpdate{ToolCallId: "changed"})
	answers += " " + ask(sdk.ToolCallUpdate{ToolCallId: "unannounced", Title: sdk.PatchSet("Run make"), Kind: sdk.PatchSet(sdk.ToolKindExecute)})
	update("only", `"sessionUpdate":"tool_call_update","toolCallId":"unannounced","status":"completed","rawOutput":{"exit":0}`)
	say("only", "1", "Let me sum up.")
	say("only", "2", "I was told ")
	say("another", "2", "nothing")
	say("only", "2", answers)
	return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled, Usage: &sdk.Usage{InputTokens: 1, OutputTokens: 2, ThoughtTokens: new(int64(3)), TotalTokens: 6}}, nil
}

func TestAnACPAgentMayUseTheProtocolsFreedoms(t *testing.T) {
	each(t, func(r *rig) {
		r.settings["tools.plain.command"] = "'" + self(r.T) + "' plain-agent"
		r.spec.Instructions, r.spec.Model = "", "b" // its option has no category
		r.start()
		r.send("use your freedoms")
		asked := await[harness.Asked](r)
		require.Equal(r, "Fetch a page:  (the agent will remember a yes)", asked.Text)
		require.NoError(r, r.run.Answer(asked.ID, harness.Answer{}))
		require.NoError(r, r.run.Answer(await[harness.Asked](r).ID, harness.Answer{Allow: true}))
		require.Equal(r, "Run make", await[harness.ToolStarted](r).Name)
		require.JSONEq(r, `{"exit":0}`, await[harness.ToolEnded](r).Output)
		require.Equal(r, harness.Usage{Input: 1, Output: 5}, await[harness.Usage](r))
		require.Equal(r, harness.TurnEnded{Text: "I was told never always", Interrupted: true}, await[harness.TurnEnded](r))
	}, "plain")
}
