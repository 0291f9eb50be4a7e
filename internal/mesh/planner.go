package mesh

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/roster"
)

const (
	replanEvery = 5 * time.Second
	// folderPrefix and a topic make the id of a fleet's Syncthing folder.
	folderPrefix = "fleet-"
)

// plan reconciles whenever the root, the roster or a connection changes.
func (m *Mesh) plan(ctx context.Context) error {
	var events <-chan fsnotify.Event
	var failures <-chan error
	watcher, err := fsnotify.NewBufferedWatcher(64)
	if err == nil { // else the ticker will do
		defer watcher.Close()
		events, failures = watcher.Events, watcher.Errors
	}
	ticker := time.NewTicker(replanEvery)
	defer ticker.Stop()
	for {
		if watcher != nil {
			m.watchForFleets(watcher)
		}
		func() {
			defer m.lock()()
			m.reconcile()
		}()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		case <-m.replan:
		case <-failures:
		case <-events:
			for len(events) > 0 {
				<-events
			}
		}
	}
}

// watchForFleets watches the root, and its directories that are not fleets yet.
func (m *Mesh) watchForFleets(watcher *fsnotify.Watcher) {
	_ = watcher.Add(m.root)
	entries, _ := os.ReadDir(m.root)
	for _, entry := range entries {
		if dir := filepath.Join(m.root, entry.Name()); fleetfs.IsFleet(dir) {
			_ = watcher.Remove(dir)
		} else if entry.IsDir() && entry.Name()[0] != '.' {
			_ = watcher.Add(dir)
		}
	}
}

// reconcile brings the engine in line with the roster, the root and the
// settings. The mesh is locked. What fails is reported, and tried again.
func (m *Mesh) reconcile() {
	if _, err := os.Stat(m.home.LockFile()); err != nil {
		return // the home has been deleted, and the node is about to stop
	}
	m.problems = nil
	if settings, err := home.Load(); err != nil {
		m.trouble("settings", err, "mend the file; until then the node keeps the settings that it had")
	} else {
		m.settings = settings
	}
	now := time.Now()
	m.memory.Invitations = m.memory.Invitations.Current(now)
	maps.DeleteFunc(m.visitors, func(_ string, v visitor) bool { return now.After(v.until) })

	m.readRosters()
	m.survey = m.surveyRoot()
	if err := m.chooseNetwork(); err != nil {
		m.trouble(home.SyncListen.Key, err, "free the port, or choose another with `fleet up --listen HOST:PORT`")
	}
	m.describeSelf(now)
	if err := m.publish(); err != nil {
		m.trouble(string(m.home), err, "make room there, or make it writable")
	}
	m.engine.Apply(m.enginePlan())
	m.hurryOwnSyncthing()
	m.changed.cue.Give()
}

func (m *Mesh) trouble(subject string, cause error, fix string) {
	m.problems = append(m.problems, control.Problem{Subject: subject, Cause: cause.Error(), Fix: fix})
}

func (m *Mesh) describeSelf(now time.Time) {
	self := &m.roster.Self
	next := roster.Description{Name: home.Machine(), Addresses: m.network.addresses(), Fleets: m.survey.synced, Serial: self.Serial}
	next.Declines, next.Closed, next.Away = m.survey.declined, m.survey.closed, m.survey.away
	for _, peer := range m.roster.Peers() {
		if m.engine.Online(peer.Device) {
			next.Sees = append(next.Sees, peer.Device)
		}
	}
	if !reflect.DeepEqual(next, self.Description) {
		next.Serial = max(self.Serial+1, now.UnixMilli()) // the clock keeps it rising after a restore from backup
		self.Description = next
	}
}
