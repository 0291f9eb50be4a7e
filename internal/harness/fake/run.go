package fake

import (
	"context"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
)

// Run implements [harness.Run]. Its Emit adds any event.
type Run struct {
	*harness.Feed
	Spec harness.Spec

	tool         *Harness
	conversation string

	mu     sync.Mutex
	turn   *Turn
	asks   map[string]chan harness.Answer
	exited bool
}

// Conversation implements [harness.Run].
func (r *Run) Conversation() string { return r.conversation }

// Send implements [harness.Run].
func (r *Run) Send(message harness.Message) error {
	if err := r.Hold(message); err != nil {
		return err
	}
	if r.tool.Sent != nil {
		r.tool.Sent(r, message)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turn == nil {
		r.openTurn()
	} else if message.Now {
		r.turn.cancel()
	}
	return nil
}

func (r *Run) openTurn() {
	if r.exited || len(r.Pending()) == 0 {
		return
	}
	turn := &Turn{Run: r, Messages: r.takeAll()}
	turn.Context, turn.cancel = context.WithCancel(context.Background())
	r.turn = turn
	go turn.play()
}

func (r *Run) takeAll() []harness.Message {
	messages := r.Pending()
	for _, message := range messages {
		r.Take(message.ID)
	}
	return messages
}

// Withdraw implements [harness.Run].
func (r *Run) Withdraw(_ context.Context, id string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Drop(id), nil
}

// Answer implements [harness.Run].
func (r *Run) Answer(id string, answer harness.Answer) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	reply, open := r.asks[id]
	if !open {
		return harness.ErrNotAsked
	}
	delete(r.asks, id)
	reply <- answer
	return nil
}

// Interrupt implements [harness.Run].
func (r *Run) Interrupt() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turn != nil {
		r.turn.cancel()
	}
	return nil
}

// Stop implements [harness.Run].
func (r *Run) Stop() error {
	r.Exit(nil)
	return nil
}

// Kill ends the run as kill -9 would.
func (r *Run) Kill() {
	r.Exit(&harness.Failure{Cause: harness.AbnormalExit, Message: "the tool was killed"})
}

// Exit ends the run for any reason.
func (r *Run) Exit(failure *harness.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.exited = true
	r.Close(failure)
	if r.turn != nil {
		r.turn.cancel()
	}
}

// Exited reports whether the run has ended.
func (r *Run) Exited() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.exited
}
