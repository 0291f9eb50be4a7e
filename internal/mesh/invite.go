package mesh

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/syncer"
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
	invitation := pairing.Invitation{
		Secret: pairing.NewSecret(), Expires: time.Now().Add(request.For + time.Second).Truncate(time.Second), Fleet: request.Fleet,
	}
	earlier := m.memory.Invitations
	m.memory.Invitations = append(slices.Clone(earlier), invitation)
	if err := cmp.Or(m.engine.Err(), m.chooseNetwork(), m.memory.save(m.home)); err != nil {
		m.memory.Invitations = earlier
		return control.Invitation{}, err
	}
	m.reconcile()
	time.AfterFunc(time.Until(invitation.Expires), m.replan.Give)
	code := pairing.Code{
		Device: syncer.DeviceBytes(m.roster.Self.Device), Secret: invitation.Secret, Expires: invitation.Expires,
		Internet: m.network.internet, Fleet: request.Fleet, Addresses: append(given, m.roster.Self.Addresses...),
	}
	return control.Invitation{Code: code.String(), Expires: code.Expires, Fleet: code.Fleet, Addresses: code.Addresses}, nil
}
