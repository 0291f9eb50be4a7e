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
	yes, _ := option(request.Options, true)
	lasting := yes.Kind == sdk.PermissionOptionKindAllowAlways // which only a person may grant
	r.mu.Lock()
	r.requests = append(r.requests, void)
	switch call := r.about(request.ToolCall); {
	case r.cancelled:
		void()
	case r.unattended(call) && !lasting:
		answered <- true
	default:
		if ask.Text = call.label() + ": " + string(call.input); call.kind == sdk.ToolKindSwitchMode {
			ask.Kind, ask.Text = harness.AskPlan, call.output
		}
		if lasting {
			ask.Text += " (the agent will remember a yes)"
		}
		r.Ask(ask, func(answer harness.Answer) error {
			answered <- answer.Allow
			return nil
		})
	}
	r.mu.Unlock()
	select {
	case allow := <-answered:
		if chosen, ok := option(request.Options, allow); ok {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(chosen.OptionId)}, nil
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

// option finds the answer that holds once, else the one that the agent remembers.
func option(offered []sdk.PermissionOption, allow bool) (chosen sdk.PermissionOption, ok bool) {
	kinds := []sdk.PermissionOptionKind{sdk.PermissionOptionKindRejectOnce, sdk.PermissionOptionKindRejectAlways}
	if allow {
		kinds = []sdk.PermissionOptionKind{sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways}
	}
	for _, kind := range kinds {
		if i := slices.IndexFunc(offered, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			return offered[i], true
		}
	}
	return chosen, false
}

// unattended reports the work that every harness allows without a person.
// OpenCode allows it by itself, and asks only where the user told it to.
func (r *run) unattended(call *toolCall) bool {
	for _, server := range r.spec.Servers {
		if strings.HasPrefix(call.label(), "mcp__"+server.Name+"__") || strings.HasPrefix(call.label(), server.Name+"_") && call.kind != sdk.ToolKindExecute {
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
