package runner

import (
	"context"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/state"
)

const notPushed = "its branch is not pushed yet, and its node keeps trying: "

// pushRetries paces the pushes of a branch that the remote did not take.
type pushRetries struct {
	count int
	next  time.Time
}

// retryPush keeps a moment without the remote from stranding finished work.
func (s *step) retryPush() {
	const longestPause = 4 // steps of s.pause
	if retries := &s.live.pushes; !s.task.PushDue || s.task.Cleaned || s.task.CalledOff() {
		*retries = pushRetries{}
	} else if s.due(retries.next) {
		if retries.count > 0 {
			s.do(pushAgain{})
		}
		retries.next = s.now.Add(s.pause(min(retries.count, longestPause)))
		retries.count++
		s.due(retries.next)
	}
}

func (s *step) pushed(e pushed) {
	t := s.task
	if e.head != t.Head {
		return
	}
	if t.Pushed, t.PushDue = true, false; t.Keep == unpushed {
		t.Keep = ""
	}
	if strings.HasPrefix(t.Reason, notPushed) {
		t.Reason = ""
	}
}

// push needs the actor's pushing lock, or an old head could overtake a new one.
func (s *site) push(ctx context.Context, head string) error {
	// Only a branch that this task has pushed before is its own to overwrite.
	if err := s.tree.Push(ctx, head, s.tree.Branch, s.marked(pushedMark)); err != nil {
		return err
	}
	return s.mark(pushedMark)
}

func (a *actor) pushAgain(ctx context.Context, task *state.Task, tell func(any)) {
	if !a.pushing.TryLock() { // the last try has not ended
		return
	}
	a.helpers.Go(func() {
		s, err := a.openSite(task)
		if err == nil {
			err = s.push(ctx, task.Head)
		}
		if a.pushing.Unlock(); err == nil {
			tell(pushed{task.Head})
		}
	})
}
