package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/pairing"
)

// How long a code lasts, and how long Pair waits for anything to happen.
const (
	DefaultInviteTime = 15 * time.Minute
	longestInviteTime = 7 * 24 * time.Hour
	defaultPairTime   = 30 * time.Second
	relayedPairTime   = 2 * time.Minute // finding a relay and announcing it takes a while
)

// InviteInput describes an invitation.
type InviteInput struct {
	Guest     bool // to the chosen fleet alone
	For       time.Duration
	Addresses []string
}

const changeTrust = "admit or remove a machine"

// Invite returns a code that pairs one machine with this one.
func (s *Session) Invite(ctx context.Context, in InviteInput) (invitation control.Invitation, err error) {
	if err := s.outsideAgent(changeTrust); err != nil {
		return invitation, err
	}
	request := control.InviteRequest{For: in.For, Addresses: in.Addresses}
	switch {
	case in.For <= 0 || in.For > longestInviteTime:
		return invitation, errors.New("a code lasts from 1s to 168h")
	case in.Guest:
		if request.Fleet, err = s.topicUnderRoot(); err != nil {
			return invitation, err
		}
	case s.Topic != "" || s.Dir != "":
		return invitation, errors.New("a plain invitation is for a machine of your own, and shares every fleet: to share just one, add --guest")
	}
	return askNode(ctx, s, control.Invite, request, nil)
}

// topicUnderRoot returns the chosen fleet's topic, if it is one that the node syncs.
func (s *Session) topicUnderRoot() (string, error) {
	fleet, err := s.Fleet()
	root, rootErr := home.Root()
	if err = cmp.Or(err, rootErr); err != nil {
		return "", err
	}
	if !isUnder(root, fleet) {
		return "", fmt.Errorf("only fleets in %s are synced: move %s there", root, fleet.Dir())
	}
	return fleet.Topic(), nil
}

// Pair accepts a code, and returns when the fleets have arrived.
func (s *Session) Pair(ctx context.Context, in control.PairRequest, progress func(string)) (control.Paired, error) {
	if err := s.outsideAgent(changeTrust); err != nil {
		return control.Paired{}, err
	}
	code, err := pairing.ParseCode(in.Code)
	if err != nil {
		return control.Paired{}, err
	}
	if late := time.Since(code.Expires); late > 0 {
		return control.Paired{}, fmt.Errorf("the code expired %v ago, by this machine's clock: get a new one from `fleet invite`",
			late.Round(time.Second))
	}
	if code.Internet {
		in.Timeout = cmp.Or(in.Timeout, relayedPairTime)
	}
	in.Timeout = cmp.Or(in.Timeout, defaultPairTime)
	paired, err := askNode(ctx, s, control.Pair, in, progress)
	if dir, homeErr := home.Dir(); err == nil && !paired.Guest {
		err = cmp.Or(homeErr, keyring.DeferTo(dir, paired.Device))
	}
	s.noteNamesake(paired.Name)
	for _, clash := range paired.Clashes {
		s.notify("both machines had an agent %s in %s, and the two now share one card and one inbox: if they are not the same, have one join under another name",
			clash.Name, clash.Fleet)
	}
	return paired, err
}

func (s *Session) noteNamesake(name string) {
	if len(slices.DeleteFunc(control.NodeStatus().Machines, func(m control.Machine) bool { return m.Name != name })) > 1 {
		s.notify("another machine is called %s too: give one its own name, with $FLEET_MACHINE or `machines add --name`", name)
	}
}

// AddMachine shares the chosen fleet with a stock Syncthing.
func (s *Session) AddMachine(ctx context.Context, in control.StockRequest) (added control.Added, err error) {
	if err := s.outsideAgent(changeTrust); err != nil {
		return added, err
	}
	if in.Fleet, err = s.topicUnderRoot(); err != nil {
		return added, err
	}
	added, err = askNode(ctx, s, control.AddStock, in, nil)
	s.noteNamesake(added.Name)
	return added, err
}

// RemoveMachine revokes a machine, here at once and on the owner's other
// machines as soon as they hear.
func (s *Session) RemoveMachine(ctx context.Context, name string) (control.Machine, error) {
	if err := s.outsideAgent(changeTrust); err != nil {
		return control.Machine{}, err
	}
	return askNode(ctx, s, control.Remove, name, nil)
}
