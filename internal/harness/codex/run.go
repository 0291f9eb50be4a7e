package codex

import (
	"context"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/pace"
)

// A run hands messages over from [run.work]. Codex silently
// drops the steers of a turn that is interrupted, so each is remembered with
// its turn, and handed over again if that turn ends without it.
type run struct {
	*launch.Process
	spec     harness.Spec
	info     harness.Info
	settings settings
	wake     pace.Cue
	reading  // belongs to the goroutine that reads the output

	mu        sync.Mutex
	thread    string
	turn      string // the latest
	ended     map[string]*harness.TurnEnded
	opened    string              // the last turn that we began
	opener    string              // and its first message
	handed    map[string]string   // the turn of each message on its way
	batch     map[string][]string // the messages that went over as one, by that one's id
	interrupt string              // the turn to end
}

func newRun(process *launch.Process, spec harness.Spec) *run {
	r := &run{Process: process, spec: spec, wake: pace.NewCue(), handed: map[string]string{}, ended: map[string]*harness.TurnEnded{}}
	r.batch, r.patches = map[string][]string{}, map[string]string{}
	return r
}

func (r *run) Conversation() string { return r.thread }

func (r *run) call(ctx context.Context, method string, params, result any) error {
	return r.Call(ctx, result, func(id string) any { return outgoing{ID: id, Method: method, Params: params} })
}

// change changes the state, and has the worker look at it.
func (r *run) change(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	r.wake.Give()
}

func (r *run) busy() bool { return r.turn != "" && r.ended[r.turn] == nil }

func (r *run) Send(message harness.Message) (err error) {
	r.change(func() { err = r.Hold(message) })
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

func (r *run) isOurs(id string) bool { return r.handed[id] == "" || r.ended[r.handed[id]] != nil }

func (r *run) taken(batch string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range r.batch[batch] {
		delete(r.handed, id)
		r.Take(id)
	}
	delete(r.batch, batch)
}
