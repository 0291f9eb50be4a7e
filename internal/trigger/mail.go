package trigger

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

type deskKey struct {
	ledger *ledger.Ledger
	name   string
}

// A desk is a standing agent's card and inbox.
type desk struct {
	*fleetfs.Agent
	unwatch func()
	mailed  atomic.Bool
	shown   string // the revision and the mode that the card tells of
}

// keepDesks gives each agent its card, starts a run for each letter, and mails the answers.
func (s *Service) keepDesks(indexes standing.Indexes, polled bool) {
	for key, d := range s.desks {
		if index := indexes[key.ledger]; index == nil || index.Agents[key.name] == nil || index.Agents[key.name].Mode == state.Deleted {
			if d.unwatch(); index != nil && index.Agents[key.name] != nil {
				s.warn("cannot retire a standing agent", d.Retire())
			}
			delete(s.desks, key)
		}
	}
	for l, index := range indexes {
		for _, agent := range index.Agents {
			if agent.Mode != state.Deleted {
				s.warn("cannot keep the inbox of "+agent.Name, s.keepDesk(l, agent, polled))
			}
		}
		for _, run := range index.Runs {
			if d := s.desks[deskKey{l, run.Name}]; d != nil && run.Cause == state.ByMail && run.End != nil && !run.Settled() {
				s.noteRelayed(l, state.RunPrefix+run.ID, d.reply(run))
			}
		}
	}
}

func (s *Service) keepDesk(l *ledger.Ledger, agent *standing.Agent, polled bool) error {
	d := s.desks[deskKey{l, agent.Name}]
	if d == nil {
		joined, err := l.Fleet.Agent(agent.Inbox())
		if card, _ := l.Fleet.Card(agent.Inbox()); err != nil || card.Wake != protocol.WakeNode {
			joined, err = l.Fleet.Join(fleetfs.JoinRequest{Name: agent.Inbox(), Role: "standing agent", Machine: home.Machine()})
		}
		if err != nil {
			return err
		}
		d, polled = &desk{Agent: joined}, true
		d.unwatch = s.hub.Watch(d.InboxDir(), func() {
			d.mailed.Store(true)
			s.mailed.Give()
		})
		s.desks[deskKey{l, agent.Name}] = d
	}
	if now := agent.RevisionID + string(agent.Mode); d.shown != now {
		status := map[bool]protocol.Status{true: protocol.Idle, false: protocol.Offline}[agent.Mode == state.Active]
		if _, err := d.UpdateCard(func(card *protocol.Card) { card.Status, card.Wake = status, protocol.WakeNode }); err != nil {
			return err
		}
		d.shown = now
	}
	if mailed := d.mailed.Swap(false); !mailed && !polled || !agent.Listens() || len(l.Fleet.Unread(d.Name())) == 0 {
		return nil
	}
	return s.readMail(l, agent, d)
}

// readMail leaves unsigned mail unread, since anything that can write the folder
// could else spend the budget. A reply starts no run, so two agents cannot circle.
func (s *Service) readMail(l *ledger.Ledger, agent *standing.Agent, d *desk) (problems error) {
	mail, _ := d.Inbox(fleetfs.Filter{})
	for _, letter := range ops.LettersFor(l.Fleet, mail) {
		if letter.Unverified {
			continue
		}
		var err error
		if letter.Type != protocol.Reply {
			call := state.Call{Cause: state.ByMail, From: letter.From, Text: letter.Subject + "\n\n" + letter.Body, Route: "mail " + letter.From + " " + letter.ID}
			err = s.call(l, agent, letter.From+" "+letter.ID, call)
		}
		if err == nil {
			_, err = d.Done(string(letter.File))
		}
		problems = errors.Join(problems, err)
	}
	return problems
}

func (d *desk) reply(run *state.Run) error {
	_, err := d.Send(fleetfs.Draft{
		To: []string{run.From}, Subject: "Answer from " + run.Name, Body: answerOf(run),
		ReplyTo: run.Route[strings.LastIndex(run.Route, " ")+1:], Key: run.ID, Sign: ops.MailSigner(d.Fleet()),
	})
	return err
}
