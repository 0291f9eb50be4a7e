package mesh

import (
	"context"
	"errors"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
)

// The reporter rests between reports, and ten times as long as a slow one took.
const reportPause = 100 * time.Millisecond

// changes collects the folders that have changed since the last report.
type changes struct {
	cue     cue
	folders sync.Map
}

func (c *changes) add(folder string) {
	c.folders.Store(folder, true)
	c.cue.give()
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
		select {
		case <-ctx.Done():
		case <-time.After(min(max(reportPause, 10*time.Since(began)), replanEvery)):
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-m.changed.cue:
		}
	}
}

// writeStatus works out the status, and writes it if it has changed. The mesh
// is locked.
func (m *Mesh) writeStatus() control.Status {
	earlier := m.home.ReadStatus()
	status := control.Status{
		Running: true, PID: os.Getpid(), Root: m.root, Listen: m.network.listen, Discovery: m.network.discover, Internet: m.network.internet,
		Fleets: append([]string{}, m.survey.synced...), Problems: append([]control.Problem{}, m.problems...),
	}
	if err := m.engine.Err(); err != nil && !errors.Is(err, syncer.ErrStopped) {
		status.Problems = append(status.Problems, control.Problem{Subject: "sync engine", Cause: err.Error(), Fix: "if the disk is full, make room; the engine starts again by itself"})
	}
	views := map[string]syncer.View{}
	for _, topic := range m.survey.synced {
		if err := m.engine.Trouble(folderPrefix + topic); err != nil {
			status.Problems = append(status.Problems, control.Problem{Subject: m.fleetDir(topic), Cause: err.Error(), Fix: "remove the cause; sync tries again by itself"})
		}
		if view, err := m.engine.View(folderPrefix + topic); err == nil {
			defer view.Release()
			views[topic] = view
		}
	}
	for _, machine := range append([]roster.Machine{m.roster.Self}, m.roster.Machines...) {
		row := m.row(machine, views)
		if i := slices.IndexFunc(earlier.Machines, func(old control.Machine) bool { return old.Device == row.Device }); i >= 0 {
			row.LastSeen = earlier.Machines[i].LastSeen
			if earlier.Machines[i].Online && !row.Online && earlier.PID == status.PID {
				row.LastSeen = time.Now().UTC().Truncate(time.Second)
			}
		}
		if row.Online && time.Since(row.LastSeen) > time.Minute { // no oftener, so that an idle node leaves the disk alone
			row.LastSeen = time.Now().UTC().Truncate(time.Second)
		}
		status.Machines = append(status.Machines, row)
	}
	if !reflect.DeepEqual(status, earlier) {
		_ = m.home.WriteStatus(status) // a full disk is among the problems already
	}
	return status
}

func (m *Mesh) row(machine roster.Machine, views map[string]syncer.View) control.Machine {
	row := control.Machine{Name: machine.Name, Device: machine.Device, Kind: machine.Kind, Self: machine.Device == m.roster.Self.Device}
	row.Online = row.Self || m.engine.Online(machine.Device)
	for _, share := range machine.Shares {
		row.Fleets = sortedSet(append(row.Fleets, share.Fleet))
	}
	for _, relay := range m.roster.Machines {
		if !row.Online && slices.Contains(relay.Sees, machine.Device) && m.engine.Online(relay.Device) {
			row.Via = relay.Name
		}
	}
	viewed := machine.Device
	if row.Self {
		viewed = ""
	}
	for topic, view := range views {
		if m.roster.Gets(machine, topic) {
			backlog := view.Backlog(viewed)
			row.PendingFiles += backlog.Files
			row.PendingBytes += backlog.Bytes
		}
	}
	return row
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
}
