package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// Ended tasks are archived in batches, so that packs are few. The latest stay
// in view, and mail still wakes them.
const (
	keptInView = 10
	packAt     = 2 * keptInView
)

// tidy lets go of the fleets that are gone, and archives old tasks.
func (r *Runner) tidy() {
	ledgers := r.hub.Ledgers()
	r.stopActors(func(a *actor) bool { return !slices.Contains(ledgers, a.ledger) })
	maps.DeleteFunc(r.boards, func(l *ledger.Ledger, _ *lead.Reader) bool { return !slices.Contains(ledgers, l) })
	actors := r.everyActor()
	for _, l := range ledgers {
		ended := slices.DeleteFunc(slices.Clone(actors), func(a *actor) bool { return a.ledger != l || !a.snapshot().ended() })
		if len(ended) <= packAt {
			continue
		}
		slices.SortFunc(ended, func(a, b *actor) int { return cmp.Compare(b.snapshot().task.Changed, a.snapshot().task.Changed) })
		if err := r.archive(l, ended[keptInView:]); err != nil {
			r.log.Warn("cannot archive ended tasks", "fleet", l.Fleet.Topic(), "error", err)
		}
	}
}

// keepBoards keeps the cache of `fleet tasks` fresh, in the fleets that have tasks.
func (r *Runner) keepBoards(ctx context.Context) {
	const gather = 250 * time.Millisecond // so that it never competes with a steer
	changes := r.hub.Subscribe("")
	defer changes.Close()
	keepers := map[*ledger.Ledger]*ops.BoardKeeper{}
	for pace.Sleep(ctx, gather) {
		announced, pause, ledgers := len(changes.Take()) > 0, time.Minute, r.hub.Ledgers()
		maps.DeleteFunc(keepers, func(l *ledger.Ledger, _ *ops.BoardKeeper) bool { return !slices.Contains(ledgers, l) })
		for _, l := range ledgers {
			if keepers[l] == nil && len(l.Subjects(state.TaskPrefix)) > 0 {
				keepers[l] = &ops.BoardKeeper{}
			}
			if keepers[l] != nil {
				_ = keepers[l].Save(l, announced) // without it, the command is only slower
				pause = time.Second
			}
		}
		select {
		case <-ctx.Done():
		case <-changes.Ready:
		case <-time.After(pause):
		}
	}
}

// boardOf is for tidy alone, which asks each second while the lead holds many tasks.
func (r *Runner) boardOf(l *ledger.Ledger) *lead.Board {
	if r.boards[l] == nil {
		r.boards[l] = &lead.Reader{}
	}
	return r.boards[l].Read(l)
}

func (r *Runner) archive(l *ledger.Ledger, ended []*actor) (err error) {
	board := r.boardOf(l)
	ended = slices.DeleteFunc(ended, func(a *actor) bool {
		task := a.snapshot().task
		nameInUse := func() bool {
			return slices.ContainsFunc(tasks.Named(l, a.name), func(t *state.Task) bool { return !t.Ended() })
		}
		return board.Holds(task) || queue.Awaits(l, task) || nameInUse()
	})
	if len(ended) < keptInView {
		return nil
	}
	var subjects []string
	for _, a := range ended {
		subjects = append(subjects, a.subject)
	}
	if err := l.Archive(subjects...); err != nil {
		return err
	}
	for _, a := range ended {
		if l.Count(a.subject) > 0 {
			continue // it has just been given more work
		}
		r.stopActors(func(other *actor) bool { return other == a })
		if a.agent != nil {
			err = errors.Join(err, a.agent.Retire())
		}
		err = errors.Join(err, ledger.Unpost[state.Tail](l, a.id), tasks.UnpostTold(l, a.id), tasks.UnpostDiff(l, a.id))
	}
	return err
}
