package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/fleetfs/fleet/internal/harness"
)

// work makes the calls that change the turn, one at a time.
func (r *run) work() {
	var step func()
	var cut string // the last turn that we tried to end
	for r.await(func() bool {
		waiting := slices.DeleteFunc(r.Pending(), func(m harness.Message) bool { return !r.isOurs(m.ID) })
		urgent := r.interrupt == r.turn || slices.ContainsFunc(waiting, func(m harness.Message) bool { return m.Now })
		switch step = nil; {
		case urgent && r.busy() && cut != r.turn:
			cut = r.turn
			step = func() { r.end(cut) }
		case len(waiting) > 0 && r.refused(waiting[0]):
			r.Fail(cmp.Or(r.ended[r.opened].Failure, harness.Failf(harness.ModelError, "codex did not take a message in: a hook of the user's may have blocked it")))
		case len(waiting) > 0:
			step = r.handOver(waiting)
		}
		return step != nil
	}) {
		step()
	}
}

// refused reports a message that began a turn, which ended by itself without
// it. Handing it over again would do the same for ever.
func (r *run) refused(message harness.Message) bool {
	end := r.ended[r.opened]
	return message.ID == r.opener && end != nil && !end.Interrupted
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

func (r *run) end(turn string) {
	ctx := context.Background()
	if r.call(ctx, "turn/interrupt", threadParams{ThreadID: r.thread, TurnID: turn}, nil) != nil {
		return // it had just ended
	}
	r.await(func() bool { return r.ended[turn] != nil })
	// An interrupt alone leaves the command running.
	_ = r.call(ctx, "thread/backgroundTerminals/clean", threadParams{ThreadID: r.thread}, nil)
}

// handOver claims the messages, and returns the call that sends them. It starts
// a turn, which Codex takes as a steer while one is running. They go as one, or
// the agent would act on the first before it saw the second.
func (r *run) handOver(messages []harness.Message) func() {
	params, turn, busy := r.turnParams(), r.turn, r.busy()
	params.MessageID = rand.Text()
	for _, message := range messages {
		params.Input = append(params.Input, input{Type: "text", Text: message.Text})
		r.batch[params.MessageID] = append(r.batch[params.MessageID], message.ID)
		r.handed[message.ID] = "a turn that is not known yet"
	}
	return func() {
		var started struct{ Turn struct{ ID string } }
		err := r.call(context.Background(), "turn/start", params, &started)
		r.mu.Lock()
		defer r.mu.Unlock()
		switch {
		case err == nil:
			if started.Turn.ID != turn {
				r.opened, r.opener = started.Turn.ID, messages[0].ID
			}
			r.turn, turn = started.Turn.ID, started.Turn.ID
		case errors.Is(err, harness.ErrExited):
			return
		case !busy: // else it is a turn that takes no steer, and they wait for its end
			r.Fail(harness.Failf(harness.ModelError, "codex refused a message: %v", err))
			return
		}
		for _, id := range r.batch[params.MessageID] {
			r.handed[id] = turn
		}
	}
}
