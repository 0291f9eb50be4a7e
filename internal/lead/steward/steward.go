// Package steward is the service of a node that attends on the leads which run
// there. It carries out what package lead decides: the runner hosts the lead's
// conversation, and the steward says when that gets a turn, and with what.
package steward

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// A Steward attends on this machine's leads, in every fleet.
type Steward struct {
	hub          *ledger.Hub
	home, device string
	awaited      func(topic, dir string) int
	log          *slog.Logger
}

// New returns the steward of the machine with a home and a device id. awaited
// counts the files that sync is still to bring to a directory of a fleet.
func New(hub *ledger.Hub, homeDir, device string, awaited func(topic, dir string) int, log *slog.Logger) *Steward {
	return &Steward{hub, homeDir, device, awaited, log}
}

func (*Steward) String() string { return "steward" }

// Serve gives each fleet that has ever had a lead a desk, until ctx ends.
func (s *Steward) Serve(ctx context.Context) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	changes := s.hub.Subscribe(state.Lead)
	defer changes.Close()
	seated := map[*ledger.Ledger]bool{}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changes.Ready:
		}
		for _, change := range changes.Take() {
			if l := change.Ledger; change.Subject == state.Lead && !seated[l] {
				seated[l] = true
				serving.Go(func() {
					defer cancelOnPanic(cancel)
					newDesk(s, l).serve(ctx)
				})
			}
		}
	}
}

// A desk is a steward's work in one fleet.
type desk struct {
	*Steward
	ledger   *ledger.Ledger
	reader   lead.Reader
	settings home.Settings
	alarm    time.Time
	warned   string
	lag      lag

	seen    map[string]time.Time // events, by when they were first seen
	absent  map[string]absence   // machines
	posted  map[string]bool      // reports and notices
	started sync.Map             // what a helper is at work on
	helpers sync.WaitGroup
	post
}

func newDesk(s *Steward, l *ledger.Ledger) *desk {
	return &desk{Steward: s, ledger: l, seen: map[string]time.Time{}, absent: map[string]absence{}, posted: map[string]bool{}, post: post{mailed: make(chan struct{}, 1)}}
}

func (d *desk) serve(ctx context.Context) {
	defer d.helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := d.hub.Subscribe("")
	defer changes.Close()
	defer func() { d.leavePost() }()
	for slices.Contains(d.hub.Ledgers(), d.ledger) {
		for _, change := range changes.Take() {
			d.reader.Forget(change.Subject)
		}
		d.alarm = time.Now().Add(fleetfs.DefaultPoll)
		hosts, err := d.look(ctx)
		err = errors.Join(err, d.ledger.Fleet.SetAsideNodeCardCopies(state.Lead))
		if text := errorText(err); text != d.warned && text != "" {
			d.log.Warn("cannot attend on the lead", "fleet", d.ledger.Fleet.Topic(), "error", err)
		}
		d.warned = errorText(err)
		// Another machine's lead can wait, and that leaves the processor to the workers.
		if pause := 100 * time.Millisecond; !hosts && lead.Office(d.ledger).Host != d.device {
			time.Sleep(pause)
		}
		select {
		case <-ctx.Done():
			return
		case <-changes.Ready:
		case <-d.mailed:
		case <-time.After(time.Until(d.alarm)):
		}
	}
}

// look does all that is due, and reports whether the lead is this machine's. The
// wake comes early, as someone is waiting for it.
func (d *desk) look(ctx context.Context) (hosts bool, err error) {
	if settings, err := home.Load(); err == nil { // a file that is being edited changes nothing
		d.settings = settings
	}
	b := d.reader.Read(d.ledger)
	if hosts = b.Office.Host == d.device; !hosts || !b.Office.Held() {
		return false, errors.Join(d.postReplies(b), d.dismiss(b), d.vacate(b))
	}
	answered, err := d.pilot(b)
	if answered {
		return true, err // the answers are changes, so there is another look at once
	}
	d.readMail(b)
	d.readTrains(b)
	defer d.runErrands(ctx, b)
	return true, errors.Join(err, d.postReplies(b), d.wake(b), d.markHeard(b), d.keepCard(b), d.dismiss(b), d.noteAbsences(b), d.tidy(b))
}

func (d *desk) remindAt(at time.Time) {
	if !at.IsZero() && at.Before(d.alarm) {
		d.alarm = at
	}
}

// once does something that is safe to repeat, and spares the repeats.
func (d *desk) once(key string, act func() error) (err error) {
	if !d.posted[key] {
		err = act()
		d.posted[key] = err == nil
	}
	return err
}

func (d *desk) tidy(b *lead.Board) error {
	const batch = 40
	if spent := b.Spent(); len(spent) >= batch {
		return d.ledger.Archive(spent...)
	}
	return nil
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
