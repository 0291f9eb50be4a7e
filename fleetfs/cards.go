package fleetfs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

func cardPath(name string) string { return agentsDir + "/" + name + ".yml" }

// AgentNames lists every agent that has a card, readable or not.
func (f *Fleet) AgentNames() ([]string, error) {
	files, err := f.Names(agentsDir)
	var names []string
	for _, file := range files {
		name, isCard := strings.CutSuffix(file, ".yml")
		_, isConflict := protocol.ConflictOriginal(file)
		switch {
		case !isCard || file[0] == '.':
		case isConflict:
			f.report(f.conflictProblem(agentsDir + "/" + file))
		case !protocol.ValidName(name):
			f.report(Problem{Path: agentsDir + "/" + file, Cause: protocol.CheckName(name).Error(), Fix: "rename or remove it"})
		default:
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// SetAsideNodeCardCopies clears the conflict copies that nodes have caused, which hold
// no one's words: those of any card that a node wrote, and of the named agent's.
func (f *Fleet) SetAsideNodeCardCopies(name string) error {
	files, err := f.Names(agentsDir)
	for _, file := range files {
		original, isConflict := protocol.ConflictOriginal(file)
		if !isConflict || file[0] == '.' {
			continue
		}
		data, _ := f.ReadFile(agentsDir+"/"+file, protocol.MaxHeader)
		if card, _ := protocol.ParseCard(strings.TrimSuffix(original, ".yml"), data); original == name+".yml" || card.Wake == protocol.WakeNode {
			err = errors.Join(err, f.setAside(agentsDir+"/"+file))
		}
	}
	return err
}

// Cards returns every readable card, in order of name.
func (f *Fleet) Cards() ([]protocol.Card, error) {
	names, err := f.AgentNames()
	return collect(names, func(name string) (protocol.Card, bool) {
		card, err := f.readCard(name)
		return card, err == nil
	}), err
}

// Card returns an agent's card. One that is there but broken is reported, and
// comes back with only its name.
func (f *Fleet) Card(name string) (protocol.Card, error) {
	if protocol.ValidName(name) {
		if card, err := f.readCard(name); !errors.Is(err, fs.ErrNotExist) {
			return card, nil
		}
	}
	names, _ := f.AgentNames()
	if len(names) == 0 {
		return protocol.Card{}, notFound("no agent %.60q: no one has joined %s yet", name, f.Topic())
	}
	return protocol.Card{}, notFound("no agent %.60q in %s: %s", name, f.Topic(), suggest.Among(name, names))
}

func (f *Fleet) readCard(name string) (protocol.Card, error) {
	card := protocol.Card{Name: name}
	data, err := f.ReadFile(cardPath(name), protocol.MaxHeader)
	if err == nil {
		card, err = protocol.ParseCard(name, data)
	}
	f.reportUnreadable(cardPath(name), err, "its owner mends it with `fleet join --as "+name+"` and the flags that it first gave")
	return card, err
}

func (w writer) putCard(card protocol.Card) error {
	data, err := card.Encode()
	if err != nil {
		return err
	}
	return w.put(cardPath(card.Name), data)
}

// Orchestrator returns who, among the fleet's cards, holds the role. It is ""
// in a bridge fleet.
func (f *Fleet) Orchestrator(cards []protocol.Card) string {
	return protocol.Orchestrator(cards, f.takeovers())
}

func (f *Fleet) takeovers() []protocol.Takeover {
	return collect(f.namesOrReport(takeoversDir), protocol.ParseTakeover)
}

// HasAgent reports whether an agent has a card, readable or not.
func (f *Fleet) HasAgent(name string) bool { return protocol.ValidName(name) && f.has(cardPath(name)) }
