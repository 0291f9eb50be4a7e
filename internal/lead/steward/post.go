package steward

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// post is the lead's side of the mail: its card, and its inbox.
type post struct {
	agent   *fleetfs.Agent
	term    state.Term // in which it joined
	unwatch func()
	mailed  chan struct{}

	unread  []protocol.MessageName
	letters []lead.Letter
}

// keepCard makes the lead the fleet's orchestrator, and shows whether it is at work.
// It writes only what differs: a node that has just started may have lost the lead and
// not know it yet. If such a node does win the card, the lead's host takes it back.
func (d *desk) keepCard(b *lead.Board) (err error) {
	const heartbeat = fleetfs.Silence / 3
	fleet, office := d.ledger.Fleet, b.Office
	card, _ := fleet.Card(state.Lead)
	deposed := false
	if d.term != office.Term {
		cards, _ := fleet.Cards()
		deposed = fleet.Orchestrator(cards) != state.Lead
	}
	if deposed || card.Machine != home.Machine() || card.Role != string(office.Role) || card.Tool != office.Tool || card.Status == protocol.Offline {
		request := fleetfs.JoinRequest{Name: state.Lead, Role: string(office.Role), Tool: office.Tool, Machine: home.Machine(), Orchestrator: true, Force: true}
		if _, err = fleet.Join(request); err != nil {
			return err
		}
		card = protocol.Card{}
	}
	if d.term != office.Term {
		d.leavePost()
		if d.agent, err = fleet.Agent(state.Lead); err != nil {
			return err
		}
		d.term, d.unwatch = office.Term, d.hub.Watch(fleet.InboxDir(state.Lead), d.noteMail)
		d.noteMail()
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
	_, err = d.agent.UpdateCard(func(card *protocol.Card) {
		card.Status, card.Wake = status, protocol.WakeNode
	})
	return err
}

func (d *desk) noteMail() {
	select {
	case d.mailed <- struct{}{}:
	default:
	}
}

func (d *desk) leavePost() {
	if d.unwatch != nil {
		d.unwatch()
	}
	d.agent, d.term, d.unwatch, d.unread, d.letters = nil, "", nil, nil, nil
}

// vacate gives up the card. That of a lead which has moved is its new host's to write.
func (d *desk) vacate(b *lead.Board) error {
	d.leavePost()
	if b.Office.Host != d.device {
		return nil
	}
	card, _ := d.ledger.Fleet.Card(state.Lead)
	if card.Wake != protocol.WakeNode || card.Status == protocol.Offline {
		return nil
	}
	agent, err := d.ledger.Fleet.Agent(state.Lead)
	if err == nil {
		_, err = agent.UpdateCard(func(card *protocol.Card) {
			card.Status, card.Orchestrator, card.Wake, card.Machine = protocol.Offline, false, "", home.Machine()
		})
	}
	return err
}

func (d *desk) readMail(b *lead.Board) {
	const mostLetters = 100
	if d.agent == nil {
		return
	}
	if unread := d.ledger.Fleet.Unread(state.Lead); !slices.Equal(unread, d.unread) {
		mail, _ := d.agent.Inbox(fleetfs.Filter{Limit: mostLetters})
		d.unread, d.letters = unread, nil
		for _, letter := range ops.LettersFor(d.ledger.Fleet, mail) {
			d.letters = append(d.letters, lead.Letter{Message: letter.Message, File: letter.File, Unverified: letter.Unverified})
		}
	}
	b.Mail = d.letters
}

// fileMail marks as handled the letters of some events.
func (d *desk) fileMail(events []string) (err error) {
	for _, letter := range d.letters {
		if slices.Contains(events, letter.Event().ID) {
			_, doneErr := d.agent.Done(string(letter.File))
			err = cmp.Or(err, doneErr)
		}
	}
	return err
}
