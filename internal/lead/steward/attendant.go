package steward

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
)

// An attendant does a steward's work in one fleet.
type attendant struct {
	*Steward
	ledger   *ledger.Ledger
	reader   lead.Reader
	settings home.Settings
	alarm    time.Time
	warned   string
	lag      lag

	seen    map[string]time.Time // events, by when they were first seen
	absent  map[string]absence   // machines
	posted  memo                 // reports and notices
	started sync.Map             // by id, the jobs whose result is not on the board
	helpers sync.WaitGroup
	post
}

func newAttendant(s *Steward, l *ledger.Ledger) *attendant {
	return &attendant{Steward: s, ledger: l, post: post{mailed: pace.NewCue()}}
}

func (a *attendant) serve(ctx context.Context) {
	defer a.helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := a.hub.Subscribe("")
	defer changes.Close()
	defer a.leavePost()
	for slices.Contains(a.hub.Ledgers(), a.ledger) {
		for _, change := range changes.Take() {
			a.reader.Forget(change.Subject)
		}
		a.alarm = time.Now().Add(fleetfs.DefaultPoll)
		hosts, err := a.look(ctx)
		a.posted.age()
		err = errors.Join(err, a.ledger.Fleet.SetAsideNodeCardCopies(state.Lead))
		if text := errorText(err); text != a.warned && text != "" {
			a.log.Warn("cannot attend on the lead", "fleet", a.ledger.Fleet.Topic(), "error", err)
		}
		a.warned = errorText(err)
		// Another machine's lead can wait, and that leaves the processor to the workers.
		if !hosts && lead.Office(a.ledger).Host != a.device {
			pace.Sleep(ctx, 100*time.Millisecond)
		}
		select {
		case <-ctx.Done():
			return
		case <-changes.Ready:
		case <-a.mailed:
		case <-time.After(time.Until(a.alarm)):
		}
	}
}

// look does all that is due, and reports whether the lead is this machine's. The
// wake comes early, as someone is waiting for it.
func (a *attendant) look(ctx context.Context) (hosts bool, err error) {
	if settings, err := home.Load(); err == nil { // a file that is being edited changes nothing
		a.settings = settings
	}
	b := a.reader.Read(a.ledger)
	if b.Office.Host != a.device || !b.Office.Held() {
		return false, errors.Join(a.postReplies(b), a.dismiss(b), a.vacate(b))
	}
	answered, err := a.pilot(b)
	if answered {
		return true, err // the answers are changes, so there is another look at once
	}
	a.readMail(b)
	a.readTrains(b)
	defer a.runJobs(ctx, b)
	return true, errors.Join(err, a.postReplies(b), a.wake(b), a.markHeard(b), a.keepCard(b), a.dismiss(b), a.noteAbsences(b), a.archive(b))
}

func (a *attendant) remindAt(at time.Time) {
	if !at.IsZero() && at.Before(a.alarm) {
		a.alarm = at
	}
}

func (a *attendant) archive(b *lead.Board) error {
	const batch = 40
	if spent := b.Spent(); len(spent) >= batch {
		return a.ledger.Archive(spent...)
	}
	return nil
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
