package codex

import (
	"context"
	"errors"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// A run hands messages over one at a time, from [run.work]. Codex silently
// drops the steers of a turn that is interrupted, so each is remembered with
// its turn, and handed over again if that turn ends without it.
type run struct {
	*launch.Process
	spec     harness.Spec
	info     harness.Info
	settings settings
	wake     chan struct{}
	reading  // belongs to the goroutine that reads the output

	mu        sync.Mutex
	thread    string
	turn      string // the latest
	ended     map[string]bool
	handed    map[string]string // the turn of each message on its way
	interrupt string            // the turn to end
}

const unknownTurn = "?"

func (r *run) Conversation() string { return r.thread }

func (r *run) call(ctx context.Context, method string, params, result any) error {
	return r.Call(ctx, result, func(id string) any { return outgoing{ID: id, Method: method, Params: params} })
}

// change changes the state, and has the worker look at it.
func (r *run) change(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *run) busy() bool { return r.turn != "" && !r.ended[r.turn] }

func (r *run) Send(message harness.Message) (err error) {
	r.change(func() {
		if err = r.Hold(message); message.Now && r.busy() {
			r.interrupt = r.turn
		}
	})
	return err
}

func (r *run) Interrupt() error {
	r.change(func() {
		if r.busy() {
			r.interrupt = r.turn
		}
	})
	return nil
}

// Withdraw cannot reach a steer that Codex already holds.
func (r *run) Withdraw(_ context.Context, id string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.isOurs(id) && r.Drop(id), nil
}

func (r *run) isOurs(id string) bool { return r.handed[id] == "" || r.ended[r.handed[id]] }

func (r *run) work() {
	for r.await(func() bool { return r.interrupt != "" || r.next() != nil }) {
		r.mu.Lock()
		turn, message := r.interrupt, r.next()
		if r.interrupt = ""; turn == "" && message != nil {
			r.handed[message.ID] = unknownTurn
		}
		r.mu.Unlock()
		if turn != "" {
			r.end(turn)
		} else if message != nil {
			r.handOver(*message)
		}
	}
}

// await waits until a condition on the state holds, or the run has ended.
func (r *run) await(holds func() bool) bool {
	for {
		r.mu.Lock()
		held := holds()
		r.mu.Unlock()
		if held {
			return true
		}
		select {
		case <-r.wake:
		case <-r.Done():
			return false
		}
	}
}

func (r *run) next() *harness.Message {
	for _, message := range r.Pending() {
		if r.isOurs(message.ID) {
			return &message
		}
	}
	return nil
}

func (r *run) end(turn string) {
	ctx := context.Background()
	if r.call(ctx, "turn/interrupt", threadParams{ThreadID: r.thread, TurnID: turn}, nil) != nil {
		return // it had just ended
	}
	r.await(func() bool { return r.ended[turn] })
	// An interrupt alone leaves the command running.
	_ = r.call(ctx, "thread/backgroundTerminals/clean", threadParams{ThreadID: r.thread}, nil)
}

// handOver starts a turn, which Codex takes as a steer while one is running.
func (r *run) handOver(message harness.Message) {
	r.mu.Lock()
	turn, busy := r.turn, r.busy()
	r.mu.Unlock()
	var started struct{ Turn struct{ ID string } }
	err := r.call(context.Background(), "turn/start", r.turnParams(message), &started)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.turn, r.handed[message.ID] = started.Turn.ID, started.Turn.ID
	case busy: // some turns take no steer
		r.handed[message.ID] = turn
	case !errors.Is(err, harness.ErrExited):
		r.Fail(harness.Failf(harness.ModelError, "codex refused a message: %v", err))
	}
}
