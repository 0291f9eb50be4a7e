package acp

import (
	"cmp"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// A toolCall gathers the updates of one call.
type toolCall struct {
	name, title      string // only some agents give a name
	kind             sdk.ToolKind
	input, rawOutput json.RawMessage
	output           string
	announced        bool
}

func (c *toolCall) label() string { return cmp.Or(c.name, c.title) }

// apply takes in the fields that an update has. Any may change, at any time.
func (c *toolCall) apply(u sdk.ToolCallUpdate) {
	patch(&c.name, u.Name)
	patch(&c.title, u.Title)
	patch(&c.kind, u.Kind)
	patch(&c.input, u.RawInput)
	patch(&c.rawOutput, u.RawOutput)
	if content, ok := u.Content.Value(); ok {
		c.output = text(content)
	}
}

func patch[T any](field *T, change sdk.Patch[T]) {
	if value, ok := change.Value(); ok {
		*field = value
	}
}

func (r *run) begin(u *sdk.SessionUpdateToolCall) {
	r.flush()
	call := &toolCall{name: *cmp.Or(u.Name, new("")), title: u.Title, kind: u.Kind, input: u.RawInput, rawOutput: u.RawOutput, output: text(u.Content)}
	if r.openCode { // its first title is the tool's name
		if call.name = call.label(); call.name == "task" {
			r.FailForSubagents("the tool task")
		}
	}
	if known := r.tools[u.ToolCallId]; known != nil {
		call.announced = known.announced
	}
	r.tools[u.ToolCallId] = call
	r.advance(u.ToolCallId, call, u.Status)
}

func (r *run) amend(u sdk.ToolCallUpdate) {
	if call := r.tools[u.ToolCallId]; call != nil {
		call.apply(u)
		status, _ := u.Status.Value()
		r.advance(u.ToolCallId, call, status)
	}
}

// about returns the call that a permission request is for. The request may be the
// first word of it.
func (r *run) about(u sdk.ToolCallUpdate) *toolCall {
	call := r.tools[u.ToolCallId]
	if call == nil {
		r.flush()
		// OpenCode announces every call, and would never end one that it did not.
		if call = new(toolCall); !r.openCode {
			r.tools[u.ToolCallId] = call
		}
	}
	asked := *call
	if asked.apply(u); !r.openCode { // OpenCode's requests describe the permission, and not the call
		*call = asked
	}
	return &asked
}

// advance announces a call once it runs, as its input is not known before.
func (r *run) advance(id sdk.ToolCallId, call *toolCall, status sdk.ToolCallStatus) {
	ended := status == sdk.ToolCallStatusCompleted || status == sdk.ToolCallStatusFailed
	if !ended && status != sdk.ToolCallStatusInProgress {
		return
	}
	if !call.announced {
		call.announced = true
		r.Emit(harness.ToolStarted{ID: string(id), Name: call.label(), Input: launch.Brief(call.input)})
	}
	if !ended {
		r.handOver()
		return
	}
	r.Emit(harness.ToolEnded{ID: string(id), Output: launch.Tail(cmp.Or(call.output, string(call.rawOutput))), Failed: status == sdk.ToolCallStatusFailed})
	if delete(r.tools, id); len(r.tools) == 0 && !r.cancelled {
		r.takeHanded()
	}
}

func text(content []sdk.ToolCallContent) (all string) {
	for _, part := range content {
		if part.Content != nil && part.Content.Content.Text != nil {
			all += part.Content.Content.Text.Text
		}
	}
	return all
}
