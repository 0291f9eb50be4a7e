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
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
	"github.com/fleetfs/fleet/protocol"
)

// visitTime is how long a device that has shown a code may stay connected
// without being admitted.
const visitTime = 30 * time.Second

// A visitor is a device that is in the middle of pairing.
type visitor struct {
	addresses []string
	until     time.Time
}

func (m *Mesh) invite(_ context.Context, request control.InviteRequest, _ func(string)) (control.Invitation, error) {
	given, err := dialable(request.Addresses)
	if err != nil {
		return control.Invitation{}, err
	}
	defer m.lock()()
	if request.Fleet != "" {
		if err := cmp.Or(m.checkShareable(request.Fleet), checkBridge(m.fleetDir(request.Fleet))); err != nil {
			return control.Invitation{}, err
		}
	}
	// A code holds whole seconds.
	invitation := pairing.Invitation{Secret: pairing.NewSecret(), Expires: time.Now().Add(request.For + time.Second).Truncate(time.Second), Fleet: request.Fleet}
	earlier := m.memory.Invitations
	m.memory.Invitations = append(slices.Clone(earlier), invitation)
	if err := cmp.Or(m.engine.Err(), m.chooseNetwork(), m.memory.save(m.home)); err != nil {
		m.memory.Invitations = earlier
		return control.Invitation{}, err
	}
	m.reconcile()
	time.AfterFunc(time.Until(invitation.Expires), m.replan.give)
	code := pairing.Code{
		Device: syncer.DeviceBytes(m.roster.Self.Device), Secret: invitation.Secret, Expires: invitation.Expires,
		Internet: m.network.internet, Fleet: request.Fleet, Addresses: append(given, m.roster.Self.Addresses...),
	}
	return control.Invitation{Code: code.String(), Expires: code.Expires, Fleet: code.Fleet, Addresses: code.Addresses}, nil
}

// checkBridge explains why someone else's machine may not have a fleet.
func checkBridge(dir string) error {
	fleet, err := fleetfs.Open(dir)
	if err != nil {
		return err
	}
	defer fleet.Close()
	cards, err := fleet.Cards()
	if orchestrator := fleet.Orchestrator(cards); orchestrator != "" {
		return fmt.Errorf("%s has an orchestrator, %s, and only a bridge fleet, which has none, is shared with someone else: make one with `fleet init`", fleet.Topic(), orchestrator)
	}
	return err
}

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
	if invitation.UsedBy == "" {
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

	welcome = pairing.Welcome{Introduction: m.introduction(), Versions: map[string]int64{}}
	for _, topic := range m.survey.synced {
		if bridge == "" || topic == bridge {
			folders = append(folders, folderPrefix+topic)
		}
	}
	if bridge == "" {
		folders, welcome.Declines, welcome.DeclinesAll = append(folders, ownFolder), m.survey.declined, m.survey.closed
	}
	return welcome, folders, nil
}

func (m *Mesh) introduction() pairing.Introduction {
	return pairing.Introduction{Name: m.roster.Self.Name, Key: m.roster.Self.Key, Addresses: m.roster.Self.Addresses}
}

// pin puts the other side of a pairing on the roster: as the owner's own, or as
// a guest of the bridge fleet. first must succeed before that is written.
func (m *Mesh) pin(device string, other pairing.Introduction, bridge string, first func() error) error {
	addresses, err := dialable(other.Addresses)
	if err = cmp.Or(err, protocol.CheckText("machine name", other.Name, longestName)); err != nil {
		return err
	}
	machine := roster.Machine{Device: device, Key: other.Key, Kind: roster.Owner, Description: roster.Description{Name: other.Name, Addresses: addresses}}
	if bridge != "" {
		machine.Kind, machine.Shares = roster.Guest, []roster.Share{{Host: m.roster.Self.Device, Fleet: bridge}}
	}
	// The way by which it was reached may be one that it does not know of.
	machine.Reached = slices.DeleteFunc(slices.Clone(m.visitors[device].addresses), func(address string) bool { return slices.Contains(addresses, address) })
	return m.amend(func(r *roster.Roster) error {
		if err := r.Admit(machine); err != nil {
			return err
		}
		m.log.Info("pairing", "name", machine.Name, "device", device, "kind", machine.Kind)
		return first()
	})
}
