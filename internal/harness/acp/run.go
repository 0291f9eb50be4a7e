package acp

import (
	"context"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// A run holds a message until the turn ends, as ACP has no steering. Only
// OpenCode is handed one sooner.
type run struct {
	*launch.Process
	spec     harness.Spec
	info     harness.Info
	openCode bool
	agent    *sdk.ClientSideConnection
	session  sdk.SessionId

	mu           sync.Mutex
	instructions string // still to go before the first message
	prompts      int    // that have not returned; a turn lasts while there are any
	turns        int    // that have ended
	cancelled    bool
	failure      *harness.Failure
	handed       map[string]bool // in the conversation, but behind a running tool
	tools        map[sdk.ToolCallId]*toolCall
	text         strings.Builder
	requests     []func() // each voids a permission request of this turn
}

func (r *run) Conversation() string { return string(r.session) }

func (r *run) gone() bool {
	select {
	case <-r.agent.Done():
		return true
	default:
		return false
	}
}

func (r *run) Send(message harness.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.Hold(message); err != nil {
		return err
	}
	if message.Now && r.prompts > 0 {
		return r.cancel()
	}
	r.handOver()
	return nil
}

func (r *run) Interrupt() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cancel()
}

func (r *run) cancel() error {
	if r.prompts == 0 || r.cancelled {
		return nil
	}
	r.cancelled = true
	defer r.dropRequests()
	return r.agent.Cancel(context.Background(), sdk.CancelNotification{SessionId: r.session})
}

// cancelStragglers repeats a cancel for as long as its turn lasts. A prompt that
// was sent just before can slip past it, and would run on.
func (r *run) cancelStragglers() {
	if !r.cancelled {
		return
	}
	turn := r.turns
	time.AfterFunc(100*time.Millisecond, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.turns == turn && r.agent.Cancel(context.Background(), sdk.CancelNotification{SessionId: r.session}) == nil {
			r.cancelStragglers()
		}
	})
}

func (r *run) Withdraw(_ context.Context, id string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.handed[id] && r.Drop(id), nil
}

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
	r.EndTurn(harness.TurnEnded{Interrupted: r.cancelled, Failure: r.failure})
	r.dropRequests()
	r.cancelled, r.failure, r.turns = false, nil, r.turns+1
	clear(r.tools)
	r.handOver()
}
