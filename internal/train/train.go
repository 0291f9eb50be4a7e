// Package train is the merge train's engine. It lands only commits that passed
// their check, and whose every patch was approved.
//
// It keeps nothing that it cannot work out again: the records say what is on
// offer and what was reviewed, and the remote says what landed. So a train may
// die at any moment, or run twice, and only work is lost.
package train

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// Parts are what a train works through.
type Parts struct {
	Base      string // the base branch
	Repo      Repo
	Checker   Checker
	Records   Records
	Reviewers Reviewers
	// Connect is called only under settings that ask for a forge.
	Connect func(context.Context) (Forge, error)
	Now     func() time.Time
	// Wake, which any goroutine may call, asks for a step soon.
	Wake func()
}

// A Train is one repository's. It is not safe for concurrent use.
type Train struct {
	Parts
	plan    plan.State
	changes []*change         // the open ones, in order
	dropped map[string]string // branches, by head
	host    state.TrainHost

	rules      settings.Settings
	unfit      error     // why the rules allow nothing to land
	nextLook   time.Time // at the remote; zero means before anything else
	lastActive time.Time // when a change last boarded, or the base moved
	// protected means that the remote refused a push for want of a pull request.
	protected bool
	// singly means that the remote refused a stack, perhaps for one change in it.
	singly   bool
	cars     map[coupling]string
	trials   map[int]*trial // by run
	forge    Forge
	pulls    pulls
	burst    burst
	redBase  backoff
	setback  backoff
	trouble  error
	troubles int // in a row

	mu      sync.Mutex
	reports []report
}

// New returns a train that has done nothing yet.
func New(parts Parts) *Train {
	t := &Train{Parts: parts, cars: map[coupling]string{}, trials: map[int]*trial{}}
	t.pulls.tidy = !slices.ContainsFunc(t.Records.Branches(), func(b *state.Branch) bool { return b.Latest().Landed() })
	return t
}

// Step does all that can be done now. If the train is busy, the next step is due
// after wait at the latest.
func (t *Train) Step(ctx context.Context) (wait time.Duration, busy bool) {
	t.read()
	if t.setback.over(t.Now()) {
		if err := t.advance(ctx); ctx.Err() == nil {
			t.note(err)
		}
	}
	if ctx.Err() != nil {
		return 0, false
	}
	posted := t.Records.Post(t.status()) == nil
	const tick = time.Second
	switch {
	case t.trouble != nil:
		return min(tick, t.setback.until.Sub(t.Now())), true
	case t.pulls.busy || !t.pulls.tidy || len(t.changes) > 0 && t.nextLook.IsZero():
		return 0, true
	case t.burst.lasts(t.Now()):
		return calm, true
	}
	return tick, len(t.changes) > 0 || !posted
}

func (t *Train) advance(ctx context.Context) error {
	if err := t.collect(); err != nil {
		return err
	}
	if len(t.changes) > 0 || !t.pulls.tidy {
		for _, step := range []func(context.Context) error{t.look, t.admit, t.withdraw, t.connect, t.review, t.tendPulls} {
			if err := step(ctx); err != nil {
				return err
			}
		}
	}
	return t.drive(ctx)
}

// note backs off after an error. Whatever failed may have half happened, so the
// next step starts with a look at the remote.
func (t *Train) note(err error) {
	t.trouble = err
	if err == nil {
		// A check that cannot run says so a step later, so one good step proves little.
		if t.Now().Sub(t.setback.until) > recovery {
			t.troubles, t.setback = 0, backoff{}
		}
		return
	}
	t.nextLook = time.Time{}
	if delay, ok := errors.AsType[*Delay](err); ok {
		t.setback.until = delay.Until
		return
	}
	t.troubles++
	t.setback.extend(t.Now(), 250*time.Millisecond, time.Minute)
}
