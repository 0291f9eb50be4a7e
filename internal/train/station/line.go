package station

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/internal/train/yard"
)

// A lineKey is all that a train is started with. When any of it changes, so does the train.
type lineKey struct {
	ledger *ledger.Ledger
	repo   repos.Repo
}

// A line is a train that runs here.
type line struct {
	woken pace.Cue
	stop  func() // returns once it has
}

// assign runs the trains that the records give to this machine, and no others.
func (s *Station) assign(ctx context.Context) {
	var wanted []lineKey
	for _, l := range s.hub.Ledgers() {
		for name, host := range state.TrainHosts(l.Entries(state.HostPrefix)) {
			if host.Device == s.device {
				repo, _ := repos.Find(s.home, name) // the line says so if it is not here
				repo.Name = name
				wanted = append(wanted, lineKey{l, repo})
			}
		}
	}
	s.closeLines(func(key lineKey, _ *line) bool { return !slices.Contains(wanted, key) })
	for _, key := range wanted {
		if s.lines[key] == nil {
			ctx, cancel := context.WithCancel(ctx)
			var running sync.WaitGroup
			started := &line{pace.NewCue(), func() { cancel(); running.Wait() }}
			s.lines[key] = started
			running.Go(func() { s.keepRunning(ctx, key, started.woken) })
		}
	}
}

func (s *Station) closeLines(unwanted func(lineKey, *line) bool) {
	for key, line := range s.lines {
		if unwanted(key, line) {
			line.stop()
			delete(s.lines, key)
		}
	}
}

func (s *Station) wake(l *ledger.Ledger) {
	for key, line := range s.lines {
		if key.ledger == l {
			line.woken.Give()
		}
	}
}

// keepRunning posts why a train cannot run, and tries again.
func (s *Station) keepRunning(ctx context.Context, key lineKey, woken pace.Cue) {
	records := &trainRecords{Ledger: key.ledger, repo: key.repo.Name, device: s.device}
	for logged := ""; ; {
		err := s.run(ctx, key, woken, records)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			continue
		} else if err.Error() != logged {
			logged = err.Error()
			s.log.Warn("the train cannot run", "repo", key.repo.Name, "error", err)
		}
		host := records.Host()
		_ = records.Post(state.TrainStatus{
			Epoch: host.Epoch, Look: host.Look, Trouble: train.Brief(fmt.Sprintf("on %s: %v", host.Machine, err)),
		})
		select {
		case <-ctx.Done():
			return
		case <-woken:
		case <-time.After(time.Minute):
		}
	}
}

// run returns no error when it is to be called again at once.
func (s *Station) run(ctx context.Context, key lineKey, woken pace.Cue, records *trainRecords) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the node's agents must outlive a fault here
			err = fmt.Errorf("the train crashed: %v", cause)
		}
	}()
	if key.repo.Path == "" {
		_, err := repos.Find(s.home, key.repo.Name)
		return cmp.Or(err, fmt.Errorf("%s has just been added", key.repo.Name))
	}
	y, err := yard.Open(ctx, queue.Dir(s.home, key.ledger.Fleet.Topic(), key.repo.Name), key.repo)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	forge := &forge{yard: y, base: key.repo.Base}
	checks := &checker{ctx: ctx, yard: y, forge: forge, repo: key.repo.Name}
	defer checks.running.Wait()
	defer cancel()
	engine := train.New(train.Parts{
		Base: key.repo.Base, Repo: y, Checker: checks, Records: records, Connect: forge.connect, Now: time.Now, Wake: woken.Give,
		Reviewers: reviewers{key.ledger, y, s.device},
	})
	for untidy := true; ctx.Err() == nil && !y.Gone(); {
		wait, busy := engine.Step(ctx)
		if err := records.archive(); err != nil {
			s.log.Warn("cannot archive ended changes", "repo", key.repo.Name, "error", err)
		}
		const restBeforeTidying = 2 * time.Second
		var due, rested <-chan time.Time
		untidy = untidy || busy
		if busy {
			due = time.After(wait)
		} else if untidy {
			rested = time.After(restBeforeTidying)
		}
		select {
		case <-ctx.Done():
		case <-woken:
		case <-due:
		case <-rested:
			untidy = false
			if err := y.Tidy(ctx); err != nil && ctx.Err() == nil {
				s.log.Warn("cannot tidy the train's yard", "repo", key.repo.Name, "error", err)
			}
		}
	}
	return ctx.Err()
}
