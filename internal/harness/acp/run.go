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
	message      sdk.MessageId // that the text belongs to
	requests     []func()      // each voids a permission request of this turn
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
