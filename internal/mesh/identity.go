package mesh

import (
	"cmp"
	"crypto/ed25519"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
)

// identify loads the home's keys and roster, making them the first time.
func (m *Mesh) identify() (syncer.Identity, error) {
	var keyErr, rosterErr error
	m.key, keyErr = roster.EnsureSigningKey(string(m.home))
	m.roster, rosterErr = roster.Load(string(m.home))
	identity, err := syncer.LoadIdentity(m.home.Path(roster.KeysDir, "device.pem"))
	if err = cmp.Or(keyErr, rosterErr, err); err != nil {
		return identity, err
	}
	m.roster.Self.Device, m.roster.Self.Kind = identity.Device(), roster.Owner
	m.roster.Self.Key, _ = m.key.Public().(ed25519.PublicKey)
	return identity, nil
}

// Enrol lets a machine sign before its node has ever run. The caller holds the home's lock.
func Enrol(h control.Home) error {
	m := &Mesh{home: h}
	if _, err := m.identify(); err != nil {
		return err
	}
	m.roster.Self.Name = cmp.Or(m.roster.Self.Name, home.Machine())
	return m.roster.Save(string(h))
}
