package lead

import (
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// Office returns the appointment that counts in a fleet.
func Office(l *ledger.Ledger) state.Office { return state.OfficeOf(l.About(state.Lead)) }

// Appoint starts a lead, or stops one, in the next epoch. Unless fresh is set, a
// lead on the same machine, tool and repository as the last goes on with its
// conversation.
func Appoint(l *ledger.Ledger, next state.Appointment, fresh bool, key string) error {
	return l.Exclusively(func() error {
		b := Read(l)
		last := b.Office
		if !fresh && last.Host == next.Host && last.Role == next.Role && last.Repo == next.Repo && last.Tool == next.Tool {
			next.Continues = last.Conversation()
		}
		next.Epoch, next.Keeps = last.Epoch+1, b.unsettled()
		_, err := l.Write(ledger.Draft{Subject: state.Lead, By: state.Person, Payload: next, ID: ledger.KeyID(state.Person, key)})
		return err
	})
}

// unsettled returns what leads have asked, that is still good and still open.
func (b *Board) unsettled() (ids []string) {
	note := func(id string, term state.Term, open bool) {
		if open && term != "" && !b.Office.Refuses(id, term) {
			ids = append(ids, id)
		}
	}
	for _, work := range b.Work {
		for _, asked := range work.Requests {
			note(asked.ID, asked.Term, !asked.Settled)
		}
	}
	for _, gate := range b.Gates {
		note(gate.ID, gate.Term, !gate.Ended())
	}
	for _, proposed := range b.Proposals {
		note(proposed.ID, proposed.Term, !proposed.Ended())
	}
	return ids
}

// Machine finds one of the owner's machines by its name, or by the start of its
// device id. No name is this machine.
func Machine(l *ledger.Ledger, name string) (roster.Machine, error) {
	self, err := l.Self()
	if err != nil || name == "" {
		return self, err
	}
	known, err := l.Roster()
	if err != nil {
		return self, err
	}
	var found []roster.Machine
	var names []string
	for _, machine := range append([]roster.Machine{self}, known.Machines...) {
		if machine.Device != self.Device && machine.Kind != roster.Owner {
			continue
		}
		names = append(names, machine.Name)
		if machine.AnswersTo(strings.TrimSpace(name)) {
			found = append(found, machine)
		}
	}
	switch len(found) {
	case 0:
		return self, fmt.Errorf("no machine %.60q: %s", name, suggest.Among(name, names))
	case 1:
		return found[0], nil
	}
	return self, fmt.Errorf("%d machines are called %.60q: name one by its device, such as %s",
		len(found), name, roster.Short(found[0].Device))
}
