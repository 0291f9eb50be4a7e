package acp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
)

func (c client) RequestPermission(ctx context.Context, request sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	r, answered := c.run, make(chan bool, 1)
	ctx, void := context.WithCancel(ctx)
	defer void()
	ask := harness.Asked{ID: rand.Text(), Kind: harness.AskPermission}
	r.mu.Lock()
	r.requests = append(r.requests, void)
	switch call := r.about(request.ToolCall); {
	case r.cancelled:
		void()
	case r.unattended(call):
		answered <- true
	default:
		if ask.Text = call.name + ": " + string(call.input); call.kind == sdk.ToolKindSwitchMode {
			ask.Kind, ask.Text = harness.AskPlan, call.output
		}
		r.Ask(ask, func(answer harness.Answer) error {
			answered <- answer.Allow
			return nil
		})
	}
	r.mu.Unlock()
	select {
	case allow := <-answered:
		want := sdk.PermissionOptionKindRejectOnce
		if allow {
			want = sdk.PermissionOptionKindAllowOnce
		}
		if i := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == want }); i >= 0 {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)}, nil
		}
	case <-ctx.Done():
		r.Retract(ask.ID)
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

func (r *run) dropRequests() {
	for _, void := range r.requests {
		void()
	}
	r.requests = nil
}

// about returns what is known of the call that a request is for.
func (r *run) about(update sdk.ToolCallUpdate) (call toolCall) {
	if known := r.tools[update.ToolCallId]; known != nil {
		call = *known
	}
	if title, ok := update.Title.Value(); ok && call.name == "" {
		call.name = title
	}
	if kind, ok := update.Kind.Value(); ok {
		call.kind = kind
	}
	if input, ok := update.RawInput.Value(); ok {
		call.input = input
	}
	if content, ok := update.Content.Value(); ok {
		call.output = text(content)
	}
	return call
}

// unattended reports the work that every harness allows without a person.
// OpenCode allows it by itself, and asks only where the user told it to.
func (r *run) unattended(call toolCall) bool {
	for _, server := range r.spec.Servers {
		if strings.HasPrefix(call.name, "mcp__"+server.Name+"__") || strings.HasPrefix(call.name, server.Name+"_") && call.kind != sdk.ToolKindExecute {
			return true
		}
	}
	switch call.kind {
	case sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindExecute, sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		return !r.openCode
	default:
		return false
	}
}
