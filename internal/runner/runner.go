// Package runner is the service of a node that hosts tasks.
//
// Its policy is two pure functions: decide, which takes one task a step
// further, and allot, which shares out the machine's slots. An actor for each
// task records what decide says, and only then carries out its effects.
package runner

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// Parts are what a runner is given to work with.
type Parts struct {
	// Tools lists the coding tools that may be here, and Find returns one's driver.
	Tools func(home.Settings) []string
	Find  func(settings home.Settings, name string) (harness.Harness, error)
	// Serve offers a supervised agent its MCP tools on one connection.
	Serve func(ctx context.Context, conn io.ReadWriteCloser, agent ops.Supervised) error
}

// A Runner hosts this machine's tasks, in every fleet.
type Runner struct {
	parts        Parts
	hub          *ledger.Hub
	home, device string
	log          *slog.Logger
	advertiser   *advertiser
	boards       map[*ledger.Ledger]*lead.Reader
	fetching     sync.Map // a *sync.Mutex for each repository

	mu       sync.Mutex
	settings home.Settings
	slots    int
	actors   map[*ledger.Ledger]map[string]*actor // by task id

	asides   sync.Map // by id, what interrupts each
	surveyed sync.Map // the fleets in which a review has asked for its tools
}

// New returns the runner of the machine with a home and a device id.
func New(parts Parts, hub *ledger.Hub, homeDir, device string, log *slog.Logger) *Runner {
	r := &Runner{
		parts: parts, hub: hub, home: homeDir, device: device, log: log, boards: map[*ledger.Ledger]*lead.Reader{},
		actors: map[*ledger.Ledger]map[string]*actor{},
	}
	r.advertiser = newAdvertiser(r)
	if err := clearAsides(homeDir); err != nil {
		log.Warn("cannot clear away an earlier chat", "error", err)
	}
	return r
}

func (*Runner) String() string { return "runner" }

// Serve hosts tasks until ctx ends, and then ends their processes. The next
// Serve resumes them.
func (r *Runner) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var services sync.WaitGroup
	defer services.Wait()
	defer r.stopActors(func(*actor) bool { return true })
	defer cancel()
	changes := r.hub.Subscribe(state.TaskPrefix)
	defer changes.Close()
	defer r.hub.Watch(r.home, r.advertiser.changed.Give)()
	r.reload()
	services.Go(func() { r.advertiser.serve(ctx) })
	services.Go(func() { r.keepBoards(ctx) })
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			r.tidy()
		case <-changes.Ready:
			for _, change := range changes.Take() {
				r.follow(ctx, change)
			}
			for _, a := range r.everyActor() {
				if a.snapshot().waitsForOthers() {
					a.poked.Give()
				}
			}
		}
	}
}

// follow gives each of a subject's tasks that is hosted here an actor, for as
// long as the subject is not archived.
func (r *Runner) follow(ctx context.Context, change ledger.Change) {
	l, name := change.Ledger, state.TaskName(change.Subject)
	if change.Subject == "" {
		r.advertiser.changed.Give()
		return
	}
	if l.Count(change.Subject) == 0 {
		r.stopActors(func(a *actor) bool { return a.ledger == l && a.name == name })
		return
	}
	r.stopActors(func(a *actor) bool { return a.ledger != l && a.ledger.Fleet.Dir() == l.Fleet.Dir() })
	for entry, spawn := range state.Each[state.Spawn](l.About(change.Subject)) {
		r.mu.Lock()
		a := r.actors[l][entry.ID]
		r.mu.Unlock()
		if a == nil && spawn.Host == r.device {
			a = r.startActor(ctx, l, name, entry.ID)
		}
		if a != nil {
			a.poked.Give()
		}
	}
}

func (r *Runner) startActor(ctx context.Context, l *ledger.Ledger, name, id string) *actor {
	a := newActor(r, l, name, id)
	if a == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.actors[l] == nil {
		r.actors[l] = map[string]*actor{}
	}
	r.actors[l][id] = a
	ctx, a.cancel = context.WithCancel(ctx)
	go a.serve(ctx)
	return a
}

// stopActors ends some actors, and returns when their processes are gone.
func (r *Runner) stopActors(which func(*actor) bool) {
	leaving := slices.DeleteFunc(r.everyActor(), func(a *actor) bool { return !which(a) })
	for _, a := range leaving {
		a.cancel()
	}
	for _, a := range leaving {
		<-a.done
		r.mu.Lock()
		delete(r.actors[a.ledger], a.id)
		if len(r.actors[a.ledger]) == 0 {
			delete(r.actors, a.ledger)
		}
		r.share()
		r.mu.Unlock()
	}
}

func (r *Runner) everyActor() []*actor {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listActors()
}

func (r *Runner) listActors() (all []*actor) {
	for _, actors := range r.actors {
		all = slices.AppendSeq(all, maps.Values(actors))
	}
	return all
}
