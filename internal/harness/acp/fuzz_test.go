package acp

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/testbin"
)

// FuzzUpdates takes the fields of one update to a line.
func FuzzUpdates(f *testing.F) {
	f.Add(`"sessionUpdate":"tool_call","toolCallId":"a","title":"Run","status":"in_progress"
"sessionUpdate":"tool_call","toolCallId":"a","title":"Run","status":"in_progress","rawInput":{"command":"ls"}
"sessionUpdate":"tool_call_update","toolCallId":"a","status":"failed","content":[{"type":"content","content":{"type":"text","text":"no"}}]
"sessionUpdate":"tool_call_update","toolCallId":"a","status":"completed","title":null`, false)
	f.Add(`"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":1.5,"currency":"USD"}
"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":-1,"currency":"USD"}
"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":1e30,"currency":"USD"}
"sessionUpdate":"agent_message_chunk","messageId":"1","content":{"type":"text","text":"so"}`, true)
	tool, dir := launch.Tool{Command: []string{testbin.Need(f, "cat")}}, f.TempDir()
	f.Fuzz(func(t *testing.T, updates string, openCode bool) {
		spec := harness.Spec{Dir: dir, State: dir}
		p, err := launch.Prepare(tool, spec)
		require.NoError(t, err)
		require.NoError(t, p.Start(t.Context(), nil, func() { _, _ = io.Copy(io.Discard, p.Output) }, func(context.Context) error { return nil }))
		r := &run{Process: p, spec: spec, openCode: openCode, session: "s", prompts: 1, tools: map[sdk.ToolCallId]*toolCall{}}
		hear := func(fields string) {
			r.hear(json.RawMessage(`{"method":"session/update","params":{"sessionId":"s","update":{`+fields+`}}}`), io.Discard)
		}
		for fields := range strings.Lines(updates) {
			hear(fields)
		}
		r.flush()
		hear(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"hello"}`)
		r.flush()
		require.NoError(t, p.Stop())

		said, running := "", map[string]bool{}
		for event := range p.Events() {
			switch event := event.(type) {
			case harness.Text:
				said = event.Text
			case harness.ToolStarted:
				require.False(t, running[event.ID], "a call started twice")
				running[event.ID] = true
			case harness.ToolEnded:
				require.True(t, running[event.ID], "a call ended that was not running")
				running[event.ID] = false
			case harness.Usage:
				require.GreaterOrEqual(t, event.Nanos, int64(0))
			case harness.Exited:
				require.True(t, said == "hello" || event.Failure != nil, "it last heard %q", said)
			}
		}
	})
}
