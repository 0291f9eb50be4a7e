package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// An actor hosts one task: it feeds decide, records its steps and carries out
// their effects.
type actor struct {
	*Runner
	ledger            *ledger.Ledger
	id, name, subject string
	files             tasks.Files
	transcript        *transcript
	bid               bid // under the runner's lock
	latest            atomic.Pointer[snapshot]
	writesIn          atomic.Pointer[site] // once it is prepared

	poked, mailed, rested pace.Cue
	events                chan event
	cancel                context.CancelFunc
	done                  chan struct{}
	helpers               sync.WaitGroup
	pushing               sync.Mutex

	// The rest belongs to serve.
	task    *state.Task
	current bool // no later task has its name
	records int  // how many the task was folded from
	live    live
	demand  demand
	run     *run
	agent   *fleetfs.Agent
	board   lead.Reader // for a lead
	post
}

// A snapshot is what others may know of an actor.
type snapshot struct {
	task *state.Task
	live live
}

func (a *actor) snapshot() *snapshot { return a.latest.Load() }

func (s *snapshot) waitsForOthers() bool {
	return len(s.task.Spawn.After) > 0 && s.task.Attempt == "" && s.task.Open()
}

func (s *snapshot) ended() bool {
	return s.task.Ended() && s.live.process == off
}

func newActor(r *Runner, l *ledger.Ledger, name, id string) *actor {
	a := &actor{
		Runner: r, ledger: l, id: id, name: name, subject: state.TaskSubject(name),
		poked: pace.NewCue(), mailed: pace.NewCue(), rested: pace.NewCue(),
		post: post{posted: map[string]bool{}, unwatch: func() {}}, events: make(chan event), done: make(chan struct{}),
	}
	a.refold()
	if a.task == nil {
		return nil
	}
	a.files = tasks.FilesOf(r.home, l.Fleet.Topic(), a.task)
	a.transcript = &transcript{files: a.files, grew: pace.NewCue()}
	a.bid = bid{review: a.task.Spawn.Kind == state.Review, since: a.task.Requests[0].Created, name: name}
	a.latest.Store(&snapshot{task: a.task})
	return a
}

func (a *actor) serve(ctx context.Context) {
	defer close(a.done)
	defer func() { a.unwatch() }()
	for ctx.Err() == nil {
		a.serveOnce(ctx)
		pace.Sleep(ctx, time.Minute)
	}
}

// serveOnce returns early only on a panic, which must not take the node, or the
// other tasks, with it.
func (a *actor) serveOnce(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		if problem := recover(); problem != nil {
			a.warn("its supervisor failed", fmt.Errorf("%v\n%s", problem, debug.Stack()))
		}
		cancel()
		a.helpers.Wait()
		a.live, a.demand = live{}, wantsNothing
		a.ask(a, wantsNothing)
	}()
	if a.task.Attempt != "" {
		a.warn("cannot end what is left of its last run", proctree.End(a.task.Attempt))
	}
	a.helpers.Go(func() { a.postTail(ctx) })
	a.mailed.Give()

	timer := time.NewTimer(0)
	defer timer.Stop()
	for happened := (&event{a.task.Attempt, restarted{}}); ; {
		alarm := a.settle(ctx, happened)
		a.keepInTouch()
		wait := fleetfs.DefaultPoll
		if !alarm.IsZero() {
			wait = min(wait, time.Until(alarm))
		}
		timer.Reset(wait)
		happened = nil
		select {
		case <-ctx.Done():
			return
		case e := <-a.events:
			happened = &e
		case <-a.poked:
		case <-a.mailed:
			a.readMail()
		case <-timer.C:
			a.readMail()
		}
	}
}

// settle takes steps until there is none left, and returns when to look again.
func (a *actor) settle(ctx context.Context, happened *event) time.Time {
	for ctx.Err() == nil {
		a.refold()
		w := a.survey()
		s := decide(a.task, a.live, w, happened)
		if s.demand == wantsSlot && a.ask(a, wantsSlot) { // there is one to be had, so it need not queue
			a.demand = wantsSlot
			continue
		}
		publish := func() error { return nil }
		if s.changed {
			if publish = a.record(ctx, s.progress); publish == nil {
				break
			}
		}
		happened, a.live, a.demand = nil, s.live, s.demand
		a.latest.Store(&snapshot{a.task, a.live})
		for _, e := range s.effects {
			a.carryOut(ctx, e)
		}
		a.warn("cannot put its progress in the fleet yet", publish())
		if s.live.meter != a.task.Meter {
			a.advertiser.drifted.Give()
		}
		if slot := a.ask(a, a.demand); !s.changed && len(s.effects) == 0 && slot == w.slot {
			return s.alarm
		}
	}
	return time.Time{}
}

func (a *actor) warn(what string, err error) {
	if err != nil {
		a.log.Warn(what, "fleet", a.ledger.Fleet.Topic(), "task", a.name, "error", err)
	}
}
