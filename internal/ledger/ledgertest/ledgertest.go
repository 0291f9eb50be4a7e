// Package ledgertest gives tests an owner's machines with no node, whose folders
// are copied between them only when the test says so.
package ledgertest

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
)

// A Machine has a home and a root.
type Machine struct {
	Home, Root string
	t          testing.TB
}

// Machines returns machines that are paired with each other.
func Machines(t testing.TB, names ...string) (machines []Machine) {
	t.Helper()
	var rosters []*roster.Roster
	for _, name := range names {
		m := Machine{t.TempDir(), t.TempDir(), t}
		private, err := roster.EnsureSigningKey(m.Home)
		require.NoError(t, err)
		key, _ := private.Public().(ed25519.PublicKey)
		self := roster.Machine{Device: name, Key: key, Kind: roster.Owner, Description: roster.Description{Name: name}}
		machines, rosters = append(machines, m), append(rosters, &roster.Roster{Self: self})
	}
	for i, known := range rosters {
		for _, other := range rosters {
			if other != known {
				require.NoError(t, known.Admit(other.Self))
			}
		}
		require.NoError(t, known.Save(machines[i].Home))
	}
	return machines
}

// Fleet opens a fleet's ledger, and makes the fleet if need be.
func (m Machine) Fleet(topic string) *ledger.Ledger {
	m.t.Helper()
	require.NoError(m.t, os.MkdirAll(filepath.Join(m.Root, topic, "agents"), 0o700))
	fleet, err := fleetfs.Open(filepath.Join(m.Root, topic))
	require.NoError(m.t, err)
	m.t.Cleanup(func() { _ = fleet.Close() })
	l, err := ledger.Open(fleet, m.Home)
	require.NoError(m.t, err)
	return l
}

// Own opens the owner's private ledger.
func (m Machine) Own() *ledger.Ledger {
	m.t.Helper()
	l, err := ledger.OpenOwn(m.Home)
	require.NoError(m.t, err)
	m.t.Cleanup(func() { _ = l.Fleet.Close() })
	return l
}

// Sync gives each ledger the records that the others have.
func Sync(t testing.TB, ledgers ...*ledger.Ledger) {
	t.Helper()
	for _, dir := range []string{"records/signed", "records/memory", "records/memory-packs"} {
		syncDir(t, dir, ledgers)
	}
}

func syncDir(t testing.TB, dir string, ledgers []*ledger.Ledger) {
	for _, to := range ledgers {
		require.NoError(t, os.MkdirAll(to.Fleet.Path(dir), 0o700))
		for _, from := range ledgers {
			names, err := from.Fleet.Names(dir)
			require.NoError(t, err)
			for _, name := range names {
				data, err := os.ReadFile(from.Fleet.Path(dir + "/" + name))
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(to.Fleet.Path(dir+"/"+name), data, 0o600))
			}
		}
		require.NoError(t, to.Refresh())
	}
}
