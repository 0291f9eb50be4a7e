package fleetfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

// Silence is how long a card counts as live after its agent was last seen.
const Silence = 15 * time.Minute

// A JoinRequest describes an agent. Joining again keeps the role, the tool and
// the orchestrator's flag, unless new ones are given.
type JoinRequest struct {
	Name, Role, Tool, Machine string
	Orchestrator              bool
	// Resign gives up the orchestrator's role.
	Resign bool
	// Force takes over a name that is live on another machine, and the
	// orchestrator's role from its holder.
	Force bool
}

// Join writes an agent's card, as idle, and makes its inbox.
func (f *Fleet) Join(request JoinRequest) (*Agent, error) {
	if err := protocol.CheckName(request.Name); err != nil {
		return nil, err
	}
	// A refused join must write nothing, not even a lock.
	if _, _, err := f.admit(request); err != nil {
		return nil, err
	}
	agent := &Agent{fleet: f, name: request.Name}
	err := f.withRoster(func(writer) error {
		return agent.write(func(w writer) error { return w.enrol(request) })
	})
	if err != nil {
		return nil, err
	}
	agent.Tidy()
	return agent, agent.CheckIn()
}

func (w writer) enrol(request JoinRequest) error {
	card, deposes, err := w.admit(request)
	if err != nil {
		return err
	}
	w.ensureIgnored()
	if err := w.makeDir(donePath(card.Name)); err != nil {
		return err
	}
	// Whoever joins may be a new conversation, which has been shown nothing.
	if err := w.RemoveFile(seenPath(card.Name)); err != nil {
		return err
	}
	if deposes {
		takeover := protocol.Takeover{Epoch: 1, Name: card.Name}
		for _, earlier := range w.takeovers() {
			takeover.Epoch = max(takeover.Epoch, earlier.Epoch+1)
		}
		if err := w.put(takeoversDir+"/"+takeover.FileName(), nil); err != nil {
			return err
		}
	}
	return w.putCard(card)
}

// admit returns the card that a request leads to, and whether it takes the
// orchestrator's role from another agent.
func (f *Fleet) admit(request JoinRequest) (card protocol.Card, deposes bool, err error) {
	now := time.Now()
	data, err := f.ReadFile(cardPath(request.Name), protocol.MaxHeader)
	if errors.Is(err, fs.ErrNotExist) {
		if err := protocol.CheckNewName(request.Name); err != nil {
			return card, false, err
		}
	}
	card, _ = protocol.ParseCard(request.Name, data) // joining mends a broken card
	silent := now.Sub(card.LastSeen.Time())
	if card.Machine != "" && card.Machine != request.Machine && card.Status != protocol.Offline && silent < Silence && !request.Force {
		return card, false, fmt.Errorf("%s is in use on %s, seen %s ago: pick another name, or take it over with --force",
			card.Name, card.Machine, max(silent, 0).Round(time.Second))
	}
	if request.Orchestrator {
		cards, err := f.Cards()
		if err != nil {
			return card, false, err
		}
		holder := f.Orchestrator(cards)
		if deposes = holder != "" && holder != card.Name; deposes && !request.Force {
			return card, false, fmt.Errorf("%s is already the orchestrator: join without --orchestrator, or take the role over with --force", holder)
		}
		card.Orchestrator = true
	} else if request.Resign {
		card.Orchestrator = false
	}
	card.Role = cmp.Or(request.Role, card.Role)
	card.Tool = cmp.Or(request.Tool, card.Tool)
	card.Machine = request.Machine
	card.Status, card.Task, card.Asked = protocol.Idle, "", ""
	card.Joined, card.LastSeen = cmp.Or(card.Joined, protocol.At(now)), protocol.At(now)
	_, err = card.Encode()
	return card, deposes, err
}
