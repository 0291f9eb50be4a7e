package mesh

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// Knock lets in a device whose greeting proves that it has a code. It shares no
// folder until Answer admits it.
func (h host) Knock(device, greeting string) {
	defer h.lock()()
	if invitation := h.memory.Invitations.Find(device, greeting, time.Now()); invitation != nil && invitation.UsedBy == "" {
		h.visitors[device] = visitor{until: time.Now().Add(visitTime)}
		h.reconcile()
	}
}

// Answer admits a device that applies with a good code.
func (h host) Answer(device string, question []byte) []byte {
	welcome, folders, err := h.admit(device, question)
	if err != nil {
		h.log.Warn("refused to pair", "device", device, "reason", err)
		welcome = pairing.Welcome{Refusal: err.Error()}
	}
	// The applicant waits for what the indexes hold now, so they must be whole.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	for _, folder := range folders {
		_ = await(ctx, func() bool {
			view, err := h.engine.View(folder)
			if err != nil {
				return false
			}
			defer view.Release()
			welcome.Versions[folder] = view.Version("")
			return view.Scanned || h.engine.Trouble(folder) != nil
		})
	}
	answer, _ := json.Marshal(welcome)
	return answer
}

var errBadCode = errors.New("the code is wrong, used or expired: get a new one from `fleet invite`")

func (m *Mesh) admit(device string, question []byte) (welcome pairing.Welcome, folders []string, err error) {
	var application pairing.Application
	if err := json.Unmarshal(question, &application); err != nil {
		return welcome, nil, errBadCode
	}
	defer m.lock()()
	invitation := m.memory.Invitations.Find(device, application.Proof, time.Now())
	if invitation == nil || invitation.UsedBy != "" && m.roster.Device(device) == nil {
		return welcome, nil, errBadCode
	}
	bridge := invitation.Fleet
	agents := m.agentsIn(m.introduction(bridge).Fleets)
	if invitation.UsedBy == "" {
		if bridge != "" && checkBridge(m.fleetDir(bridge)) != nil { // whose words are for the owner
			return welcome, nil, fmt.Errorf("since the code was made, %s has been deleted or put to private use: ask for a code to a new bridge", bridge)
		}
		err = m.pin(device, application.Introduction, bridge, func() error {
			invitation.UsedBy = device
			return m.memory.save(m.home)
		})
		if err != nil {
			return welcome, nil, err
		}
		delete(m.visitors, device)
		m.reconcile()
		m.writeStatus()
	}

	welcome = pairing.Welcome{Introduction: m.introduction(bridge), Agents: agents, Versions: map[string]int64{}}
	for _, topic := range welcome.Fleets {
		folders = append(folders, folderPrefix+topic)
	}
	if bridge == "" {
		folders, welcome.Declines, welcome.DeclinesAll = append(folders, ownFolder), m.survey.declined, m.survey.closed
	}
	return welcome, folders, nil
}

func (m *Mesh) agentsIn(topics []string) (agents []pairing.Agent) {
	for _, topic := range topics {
		if fleet, err := fleetfs.Open(m.fleetDir(topic)); err == nil {
			cards, _ := fleet.Cards()
			for _, card := range cards {
				agents = append(agents, pairing.Agent{Fleet: topic, Name: card.Name, Joined: string(card.Joined)})
			}
			_ = fleet.Close()
		}
	}
	return agents
}

func (m *Mesh) introduction(bridge string) pairing.Introduction {
	self := m.roster.Self
	fleets := slices.DeleteFunc(slices.Clone(self.Fleets), func(topic string) bool { return bridge != "" && topic != bridge })
	return pairing.Introduction{Name: self.Name, Key: self.Key, Addresses: self.Addresses, Fleets: fleets}
}

// pin puts the other side of a pairing on the roster: as the owner's own, or as
// a guest of the bridge fleet. first must succeed before that is written.
func (m *Mesh) pin(device string, other pairing.Introduction, bridge string, first func() error) error {
	addresses, err := dialable(other.Addresses)
	if err = cmp.Or(err, protocol.CheckText("machine name", other.Name, longestName)); err != nil {
		return err
	}
	machine := roster.Machine{
		Device: device, Key: other.Key, Kind: roster.Owner, Description: roster.Description{Name: other.Name, Addresses: addresses},
	}
	if bridge == "" {
		machine.Fleets = other.Fleets
	} else {
		machine.Kind, machine.Shares = roster.Guest, []roster.Share{{Host: m.roster.Self.Device, Fleet: bridge}}
	}
	// The way by which it was reached may be one that it does not know of.
	machine.Reached = slices.DeleteFunc(slices.Clone(m.visitors[device].addresses), func(address string) bool {
		return slices.Contains(addresses, address)
	})
	return m.amend(func(r *roster.Roster) error {
		if err := r.Admit(machine); err != nil {
			return err
		}
		m.log.Info("pairing", "name", machine.Name, "device", device, "kind", machine.Kind)
		return first()
	})
}
