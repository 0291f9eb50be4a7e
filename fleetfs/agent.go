package fleetfs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

// heartbeat is how stale last_seen may get before a command refreshes it. It
// is under a minute so that a watch, which polls, still makes each minute.
const heartbeat = 50 * time.Second

// An Agent acts in a fleet under one name. It is safe for concurrent use, and
// so are several processes acting under that name.
type Agent struct {
	fleet *Fleet
	name  string

	lastSent time.Time // guarded by the desk's lock
}

// Agent returns the agent of that name, which must have joined.
func (f *Fleet) Agent(name string) (*Agent, error) {
	if _, err := f.Card(name); err != nil {
		return nil, err
	}
	return &Agent{fleet: f, name: name}, nil
}

// Name returns the agent's name.
func (a *Agent) Name() string { return a.name }

// Fleet returns the fleet that the agent is in.
func (a *Agent) Fleet() *Fleet { return a.fleet }

func (a *Agent) desk() string { return LocalDir + "/agents/" + a.name }

// write runs under the agent's lock, after finishing any send that a crash cut
// short. It must not be nested.
func (a *Agent) write(write func(writer) error) error {
	return a.fleet.withDesk(a.desk(), func(w writer, found []string) error {
		a.replayOutbox(w, found)
		return write(w)
	})
}

// UpdateCard changes the agent's card, losing no concurrent update.
func (a *Agent) UpdateCard(change func(*protocol.Card)) (card protocol.Card, err error) {
	err = a.write(func(w writer) error {
		card, err = a.updateCard(w, change)
		return err
	})
	return card, err
}

func (a *Agent) updateCard(w writer, change func(*protocol.Card)) (protocol.Card, error) {
	card, err := w.readCard(a.name)
	if err != nil {
		return card, fmt.Errorf("the card of %s cannot be read: mend it with `fleet join --as %s`", a.name, a.name)
	}
	card.LastSeen = protocol.At(time.Now())
	change(&card)
	if card.Status != protocol.Blocked {
		card.Asked = ""
	}
	return card, w.putCard(card)
}

// SetStatus says what the agent is doing. An empty task keeps the present one;
// idle and offline clear it.
func (a *Agent) SetStatus(status protocol.Status, task string) (protocol.Card, error) {
	return a.UpdateCard(func(card *protocol.Card) {
		card.Status, card.Asked = status, ""
		if status == protocol.Idle || status == protocol.Offline {
			card.Task = ""
		} else if task != "" {
			card.Task = task
		}
	})
}

// CheckIn does what is due whenever an agent acts: it finishes a send that was
// cut short, refreshes last_seen, and gives up the orchestrator's role if that
// has gone to another. It usually has nothing to write.
func (a *Agent) CheckIn() error {
	card, err := a.fleet.readCard(a.name)
	if errors.Is(err, fs.ErrNotExist) {
		return notFound("the card of %s is gone from %s: join again", a.name, a.fleet.dir)
	}
	readable := err == nil
	stale := readable && time.Since(card.LastSeen.Time()).Abs() > heartbeat
	deposed := readable && a.successor(card) != ""
	onDesk, _ := a.fleet.Names(a.desk())
	if !stale && !deposed && !slices.ContainsFunc(onDesk, isUnfinished) {
		return nil
	}
	return a.write(func(w writer) error {
		switch {
		case deposed:
			return a.standDown(w)
		case stale:
			_, err := a.updateCard(w, func(*protocol.Card) {})
			return err
		}
		return nil
	})
}

// successor returns who holds the role that the agent's card claims, if that is
// someone else.
func (a *Agent) successor(card protocol.Card) string {
	if !card.Orchestrator {
		return ""
	}
	cards, _ := a.fleet.Cards()
	if holder := a.fleet.Orchestrator(cards); holder != a.name {
		return holder
	}
	return ""
}

// standDown tells the agent by mail, which wakes it and outlasts this command.
func (a *Agent) standDown(w writer) error {
	card, _ := w.readCard(a.name)
	holder := a.successor(card)
	if holder == "" {
		return nil // another of its commands got here first
	}
	notice := protocol.Message{
		ID: protocol.NewID(), From: a.name, Created: a.stamp(), Priority: protocol.Urgent,
		Subject: "You are no longer the orchestrator; " + holder + " is",
		Body:    a.fleet.letter("letter.deposed", map[string]string{"holder": holder}),
	}
	if err := a.dispatch(w, outbox{Parcels: []parcel{{Message: notice, To: []string{a.name}}}}); err != nil {
		return err
	}
	w.report(Problem{
		Path: cardPath(a.name), Cause: a.name + " is no longer the orchestrator", Fix: holder + " is, so start no more agents",
	})
	_, err := a.updateCard(w, func(card *protocol.Card) { card.Orchestrator = false })
	return err
}

// stamp returns the time, moved on if need be so that one process's messages
// sort in the order that it sent them.
func (a *Agent) stamp() protocol.Timestamp {
	now := time.Now().Truncate(time.Millisecond)
	if !now.After(a.lastSent) {
		now = a.lastSent.Add(time.Millisecond)
	}
	a.lastSent = now
	return protocol.At(now)
}
