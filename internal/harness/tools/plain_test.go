package tools_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/harness"
)

// plainAgent speaks ACP and no more. It asks leave for everything, and then
// repeats its prompt.
type plainAgent struct {
	sdk.Agent
	client chan *sdk.AgentSideConnection
}

func servePlainAgent() {
	agent := plainAgent{client: make(chan *sdk.AgentSideConnection, 1)}
	client := sdk.NewAgentSideConnection(agent, os.Stdout, os.Stdin)
	for {
		select {
		case agent.client <- client:
		case <-client.Done():
			return
		}
	}
}

func (plainAgent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{ProtocolVersion: sdk.ProtocolVersionNumber}, nil
}

func (plainAgent) NewSession(context.Context, sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	var opened sdk.NewSessionResponse
	err := json.Unmarshal([]byte(`{"sessionId":"only","configOptions":[{"id":"model","name":"Model","type":"select","currentValue":"a","options":[{"value":"b","name":"B"}]}]}`), &opened)
	return opened, err
}

func (plainAgent) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	return sdk.SetSessionConfigOptionResponse{ConfigOptions: []sdk.SessionConfigOption{}}, nil
}

func (a plainAgent) Prompt(ctx context.Context, prompt sdk.PromptRequest) (sdk.PromptResponse, error) {
	client, said := <-a.client, prompt.Prompt[0].Text.Text
	switch said {
	case "flood":
		return flood()
	case "use your freedoms":
		return useFreedoms(ctx, client)
	}
	for _, kind := range []sdk.ToolKind{sdk.ToolKindExecute, sdk.ToolKindFetch} {
		answer, err := client.RequestPermission(ctx, sdk.RequestPermissionRequest{
			SessionId: prompt.SessionId,
			ToolCall:  sdk.ToolCallUpdate{ToolCallId: "call", Title: sdk.PatchSet(string(kind)), Kind: sdk.PatchSet(kind), RawInput: sdk.PatchSet(json.RawMessage(`{}`))},
			Options: []sdk.PermissionOption{
				{OptionId: "always", Name: "always", Kind: sdk.PermissionOptionKindAllowAlways},
				{OptionId: "yes", Name: "yes", Kind: sdk.PermissionOptionKindAllowOnce},
				{OptionId: "no", Name: "no", Kind: sdk.PermissionOptionKindRejectOnce},
			},
		})
		if err != nil {
			return sdk.PromptResponse{}, err
		}
		said += " " + string(kind) + "=" + string(answer.Outcome.Selected.OptionId)
	}
	if _, err := client.ReadTextFile(ctx, sdk.ReadTextFileRequest{SessionId: prompt.SessionId, Path: os.Args[0]}); err == nil {
		said += " and the client read a file for me"
	}
	err := client.SessionUpdate(ctx, sdk.SessionNotification{SessionId: prompt.SessionId, Update: sdk.UpdateAgentMessageText(said)})
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, err
}

const floodUpdates, floodBytes = 5000, 11 << 20

// flood writes many updates at once, a long one, and one of a kind that is not known yet.
func flood() (sdk.PromptResponse, error) {
	update := func(kind, text string) string {
		return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"only","update":{"sessionUpdate":"` + kind + `","content":{"type":"text","text":"` + text + `"}}}}` + "\n"
	}
	_, err := os.Stdout.WriteString(strings.Repeat(update("agent_message_chunk", "x"), floodUpdates) +
		update("agent_thought_chunk", strings.Repeat("x", floodBytes)) + update("newer", "x"))
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, err
}

func TestAnACPAgentMaySayMuchAtOnce(t *testing.T) {
	each(t, func(r *rig) {
		r.settings["tools.plain.command"] = "'" + self(r.T) + "' plain-agent"
		r.spec.Instructions = ""
		r.start()
		r.send("flood")
		require.Equal(r, floodUpdates, len(await[harness.TurnEnded](r).Text))
	}, "plain")
}

func TestAnyACPAgent(t *testing.T) {
	each(t, func(r *rig) {
		r.settings["tools.plain.command"] = "'" + self(r.T) + "' plain-agent"
		r.spec.Instructions = "Be brief."
		r.start()
		r.send("first")
		asked := await[harness.Asked](r)
		require.Equal(r, "fetch: {}", asked.Text)
		r.send("a mistake")
		r.send("second")
		withdrawn, err := r.run.Withdraw(r.Context(), "a mistake")
		require.True(r, withdrawn, err)
		require.NoError(r, r.run.Answer(asked.ID, harness.Answer{}))
		require.Equal(r, "Be brief.\n\nfirst execute=yes fetch=no", await[harness.TurnEnded](r).Text)
		require.Equal(r, harness.Taken{ID: "second", How: harness.OpenedTurn}, await[harness.Taken](r))
		require.NoError(r, r.run.Answer(await[harness.Asked](r).ID, harness.Answer{Allow: true}))
		require.Equal(r, "second execute=yes fetch=yes", await[harness.TurnEnded](r).Text)
		require.NoError(r, r.run.Stop())

		r.spec.Resume = "only"
		require.ErrorContains(r, r.tryStart(), "cannot resume")
		r.spec.Kind, r.spec.Confine = harness.Review, nil
		require.ErrorContains(r, r.tryStart(), "nothing here can limit what plain does")
	}, "plain")
}
