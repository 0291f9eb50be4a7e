package acp

import (
	"context"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
)

// handOver prompts the agent with the waiting messages, if it can take them now.
func (r *run) handOver() {
	opening := r.prompts == 0
	if !opening && (!r.openCode || r.cancelled || len(r.tools) == 0) {
		return
	}
	var fresh, again []string
	for _, message := range r.Pending() {
		if r.handed[message.ID] {
			again = append(again, message.Text)
		} else {
			fresh = append(fresh, message.Text)
		}
		r.handed[message.ID] = true
	}
	if opening && fresh == nil {
		fresh = again // their turn was cancelled, and only a prompt opens another
	}
	if fresh == nil {
		return
	}
	if opening {
		r.takeHanded()
	}
	text := strings.TrimSpace(r.instructions + "\n\n" + strings.Join(fresh, "\n\n"))
	if strings.HasPrefix(text, "/") {
		text = "\u2060" + text // or the agent would run it as a command
	}
	r.instructions = ""
	r.prompts++
	go r.prompt(text, opening)
}

func (r *run) takeHanded() {
	for _, message := range r.Pending() {
		if r.handed[message.ID] {
			delete(r.handed, message.ID)
			r.Take(message.ID)
		}
	}
}

func (r *run) prompt(text string, opening bool) {
	result, err := r.agent.Prompt(context.Background(), sdk.PromptRequest{SessionId: r.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	if r.gone() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if opening {
		r.count(result.Usage)
	}
	if failure := outcome(result.StopReason, err); failure != nil && !r.cancelled {
		r.failure = failure
	}
	if r.prompts--; r.prompts > 0 {
		r.cancelStragglers()
		return
	}
	r.flush()
	r.EndTurn(harness.TurnEnded{Interrupted: r.cancelled || result.StopReason == sdk.StopReasonCancelled, Failure: r.failure})
	r.dropRequests()
	r.cancelled, r.failure, r.turns = false, nil, r.turns+1
	clear(r.tools)
	r.handOver()
}
