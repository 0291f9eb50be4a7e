package nodetest

import (
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/ledger"
)

// Configure sets settings, given as keys and values.
func (m Machine) Configure(settings ...string) {
	m.t.Helper()
	for pair := range slices.Chunk(settings, 2) {
		m.Fleet("config", "set", pair[0], pair[1])
	}
}

// ConfigureForWork is Configure for a machine that runs agents. It first turns
// off what would reach a desktop, or start a task only at some hours of the day.
func (m Machine) ConfigureForWork(settings ...string) {
	m.t.Helper()
	m.Configure(append([]string{"notify.desktop", "false", "memory.refresh", "off"}, settings...)...)
}

// Adopt gives the machine the coding tools that a user has installed, to run in
// a sandbox. The node must not have started.
func (m Machine) Adopt(user *fleettest.Machine) {
	m.t.Helper()
	fleettest.NeedSandbox(m.t)
	m.Env = append(m.Env, user.Environ()...)
}

// MakeRepo commits what the user's directory shop holds, with a README, and
// pushes that to a new remote. It returns the paths of the two.
func (m Machine) MakeRepo() (checkout, remote string) {
	m.t.Helper()
	m.Shell(`git init -q --bare -b main remote.git && git init -q -b main shop && cd shop &&
		git config user.name Owner && git config user.email owner@example.com && echo shop >README &&
		git add . && git commit -qm first && git remote add origin ../remote.git && git push -qu origin main`)
	return filepath.Join(m.Dir, "shop"), filepath.Join(m.Dir, "remote.git")
}

// Ledger reads a fleet's records, as a command does.
func (m Machine) Ledger(topic string) *ledger.Ledger {
	m.t.Helper()
	fleet, err := fleetfs.Open(m.Path(topic))
	m.Must(err)
	m.t.Cleanup(func() { _ = fleet.Close() })
	l, err := ledger.Open(fleet, string(m.Home))
	m.Must(err)
	return l
}
