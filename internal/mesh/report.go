package mesh

import (
	"context"
	"maps"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/roster"
)

// The reporter rests between reports, and ten times as long as a slow one took.
const reportPause = 100 * time.Millisecond

// changes collects the folders that have changed since the last report.
type changes struct {
	cue     pace.Cue
	folders sync.Map
}

func (c *changes) add(folder string) {
	c.folders.Store(folder, true)
	c.cue.Give()
}

// report keeps the status files in the home true.
func (m *Mesh) report(ctx context.Context) error {
	for {
		began := time.Now()
		unlock := m.lock()
		peers, topics := m.roster.Clone().Peers(), m.writeStatus().Fleets
		unlock()
		_, all := m.changed.folders.LoadAndDelete("")
		for _, topic := range topics {
			if _, changed := m.changed.folders.LoadAndDelete(folderPrefix + topic); changed || all {
				m.writeHeld(topic, peers)
			}
		}
		pace.Sleep(ctx, min(max(reportPause, 10*time.Since(began)), replanEvery))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-m.changed.cue:
		}
	}
}

// writeHeld notes which peers have each unread message.
func (m *Mesh) writeHeld(topic string, peers []roster.Machine) {
	fleet, err := fleetfs.Open(m.fleetDir(topic))
	if err != nil {
		return
	}
	defer fleet.Close()
	var unread []string
	agents, _ := fleet.Names("inbox")
	for _, agent := range agents {
		names, _ := fleet.Names(path.Join("inbox", agent))
		for _, name := range names {
			if strings.HasSuffix(name, ".md") {
				unread = append(unread, path.Join("inbox", agent, name))
			}
		}
	}
	view, err := m.engine.View(folderPrefix + topic)
	if err != nil {
		return
	}
	defer view.Release()
	held := control.Held{}
	for _, peer := range peers {
		held[peer.Device] = view.Held(peer.Device, unread)
	}
	_ = m.home.WriteHeld(topic, held)

	writers := control.Writers{}
	names, _ := fleet.AgentNames()
	for _, name := range names {
		writers[name] = view.Writer(path.Join(fleetAnchor, name+".yml"))
	}
	if !maps.Equal(writers, m.home.ReadWriters(topic)) {
		_ = m.home.WriteWriters(topic, writers)
	}
}
