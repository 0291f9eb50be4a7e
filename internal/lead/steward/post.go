package steward

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// post is the lead's side of the mail: its card, and its inbox.
type post struct {
	agent   *fleetfs.Agent
	term    state.Term // in which it joined
	unwatch func()
	mailed  pace.Cue

	unread  []protocol.MessageName
	letters []lead.Letter
}

// keepCard makes the lead the fleet's orchestrator, and shows whether it is at work.
// It writes only what differs: a node that has just started may have lost the lead and
// not know it yet. If such a node does win the card, the lead's host takes it back.
func (a *attendant) keepCard(b *lead.Board) (err error) {
	const heartbeat = fleetfs.Silence / 3
	fleet, office := a.ledger.Fleet, b.Office
	card, _ := fleet.Card(state.Lead)
	deposed := false
	if a.term != office.Term {
		cards, _ := fleet.Cards()
		deposed = fleet.Orchestrator(cards) != state.Lead
	}
	outdated := card.Machine != home.Machine() || card.Role != string(office.Role) || card.Tool != office.Tool
	if deposed || outdated || card.Status == protocol.Offline {
		request := fleetfs.JoinRequest{
			Name: state.Lead, Role: string(office.Role), Tool: office.Tool, Machine: home.Machine(),
			Orchestrator: true, Force: true,
		}
		if _, err = fleet.Join(request); err != nil {
			return err
		}
		card = protocol.Card{}
	}
	if a.term != office.Term {
		a.leavePost()
		if a.agent, err = fleet.Agent(state.Lead); err != nil {
			return err
		}
		a.term, a.unwatch = office.Term, a.hub.Watch(fleet.InboxDir(state.Lead), a.mailed.Give)
		a.mailed.Give()
	}
	status := protocol.Idle
	if current := b.Current(); current != nil && current.State == state.Running {
		status = protocol.Busy
	} else if current != nil && current.State != state.Idle {
		status = protocol.Blocked
	}
	if status == card.Status && card.Wake == protocol.WakeNode && (status != protocol.Busy || time.Since(card.LastSeen.Time()) < heartbeat) {
		return nil
	}
	_, err = a.agent.UpdateCard(func(card *protocol.Card) {
		card.Status, card.Wake = status, protocol.WakeNode
	})
	return err
}

func (a *attendant) leavePost() {
	if a.unwatch != nil {
		a.unwatch()
	}
	a.agent, a.term, a.unwatch, a.unread, a.letters = nil, "", nil, nil, nil
}

// vacate gives up the card. That of a lead which has moved is its new host's to write.
func (a *attendant) vacate(b *lead.Board) error {
	a.leavePost()
	if b.Office.Host != a.device {
		return nil
	}
	card, _ := a.ledger.Fleet.Card(state.Lead)
	if card.Wake != protocol.WakeNode || card.Status == protocol.Offline {
		return nil
	}
	agent, err := a.ledger.Fleet.Agent(state.Lead)
	if err == nil {
		_, err = agent.UpdateCard(func(card *protocol.Card) {
			card.Status, card.Orchestrator, card.Wake, card.Machine = protocol.Offline, false, "", home.Machine()
		})
	}
	return err
}

func (a *attendant) readMail(b *lead.Board) {
	const mostLetters = 100
	if a.agent == nil {
		return
	}
	if unread := a.ledger.Fleet.Unread(state.Lead); !slices.Equal(unread, a.unread) {
		mail, _ := a.agent.Inbox(fleetfs.Filter{Limit: mostLetters})
		a.unread, a.letters = unread, nil
		for _, letter := range ops.LettersFor(a.ledger.Fleet, mail) {
			a.letters = append(a.letters, lead.Letter{Message: letter.Message, File: letter.File, Unverified: letter.Unverified})
		}
	}
	b.Mail = a.letters
}

// fileMail marks as handled the letters of some events.
func (a *attendant) fileMail(events []string) (err error) {
	for _, letter := range a.letters {
		if slices.Contains(events, letter.Event().ID) {
			_, doneErr := a.agent.Done(string(letter.File))
			err = cmp.Or(err, doneErr)
		}
	}
	return err
}
