// Package mesh joins this machine to others. From the roster, the root and the
// settings it works out what the sync engine should do, and it answers the
// verbs that change them.
package mesh

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"log/slog"
	"sync"

	"github.com/thejerf/suture/v4"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
)

// A Mesh is this machine's part in the mesh.
type Mesh struct {
	home    control.Home
	root    string
	key     ed25519.PrivateKey
	log     *slog.Logger
	engine  *syncer.Engine
	replan  pace.Cue
	changed changes
	pairing sync.Mutex // one `fleet pair` at a time

	mutex    sync.Mutex
	roster   *roster.Roster
	memory   memory
	settings home.Settings
	network  network
	survey   survey
	visitors map[string]visitor // devices that may connect, to pair, and get nothing
	greeting string
	hurried  map[hurry]context.CancelFunc
	problems []control.Problem // of the last reconcile
}

// Open loads a home's identity and roster, making them the first time.
func Open(h control.Home, options control.Options, log *slog.Logger) (*Mesh, error) {
	m := &Mesh{home: h, log: log, replan: pace.NewCue(), visitors: map[string]visitor{}, hurried: map[hurry]context.CancelFunc{}}
	m.changed.cue = pace.NewCue()
	var rootErr, settingsErr error
	m.root, rootErr = home.Root()
	m.settings, settingsErr = home.Load()
	identity, err := m.identify()
	if err = cmp.Or(rootErr, settingsErr, err); err != nil {
		return nil, err
	}
	m.memory = loadMemory(h, m.root)
	m.engine = syncer.New(syncer.Options{Identity: identity, Index: h.Path("index"), Lock: h.LockFile(), Host: host{m}, Log: log})
	if err := m.setOptions(options); err != nil {
		return nil, err
	}
	m.reconcile()
	return m, nil
}

// Services returns the parts to supervise.
func (m *Mesh) Services() []suture.Service {
	return []suture.Service{m.engine, service{"planner", m.plan}, service{"reporter", m.report}}
}

// Handle gives the verbs their meaning.
func (m *Mesh) Handle(server *control.Server) {
	control.Configure.Handle(server, m.configure)
	control.Invite.Handle(server, m.invite)
	control.Pair.Handle(server, m.pair)
	control.ListMachines.Handle(server, m.listMachines)
	control.AddStock.Handle(server, m.addStock)
	control.Remove.Handle(server, m.remove)
	control.SetEverywhere.Handle(server, m.setEverywhere)
	control.Check.Handle(server, m.check)
	control.TuneSyncthing.Handle(server, m.tuneSyncthing)
}

// Roster returns the machines that are trusted now.
func (m *Mesh) Roster() *roster.Roster {
	defer m.lock()()
	return m.roster.Clone()
}

// lock locks the mesh, and returns its unlock.
func (m *Mesh) lock() func() {
	m.mutex.Lock()
	return m.mutex.Unlock
}

// amend changes the roster. The change holds only if it is on disk.
func (m *Mesh) amend(change func(*roster.Roster) error) error {
	next := m.roster.Clone()
	if err := change(next); err != nil {
		return err
	}
	if err := next.Save(string(m.home)); err != nil {
		return err
	}
	m.roster = next
	m.reconcile()
	return nil
}

type service struct {
	name  string
	serve func(context.Context) error
}

func (s service) Serve(ctx context.Context) error { return s.serve(ctx) }
func (s service) String() string                  { return s.name }

// host is the mesh as the engine sees it.
type host struct{ *Mesh }

func (h host) Changed(folder string) {
	if folder == "" || folder == ownFolder {
		h.replan.Give()
	}
	h.changed.add(folder)
}
