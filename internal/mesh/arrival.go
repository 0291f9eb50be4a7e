package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/syncer"
)

// An arrival is how far the folders of a new pairing have got.
type arrival struct {
	waiting []string // folder ids
	left    syncer.Backlog
	version int64 // of all the indexes together, which rises while anything moves
}

// awaitFleets returns when both machines have what either had, and lists the fleets.
func (m *Mesh) awaitFleets(
	ctx context.Context, inviter string, welcome pairing.Welcome, bridge string, stall time.Duration, progress func(string),
) ([]string, error) {
	topics, folders := m.sharedWith(welcome, bridge)
	last, moved := arrival{waiting: folders}, time.Now()
	err := await(ctx, func() bool {
		next := m.look(last.waiting, inviter, welcome.Versions)
		if next.left != last.left || next.version != last.version {
			moved = time.Now()
			progress(fmt.Sprintf("syncing with %s: %d files, %.1f MB to go", welcome.Name, next.left.Files, float64(next.left.Bytes)/1e6))
		}
		last = next
		return len(last.waiting) == 0 || time.Since(moved) > stall
	})
	if err == nil && len(last.waiting) > 0 {
		err = errors.Join(fmt.Errorf("paired with %s, but %s did not finish syncing: it goes on in the background, and `fleet machines` shows what is left",
			welcome.Name, strings.Join(last.waiting, ", ")), m.engine.Trouble(last.waiting[0]))
	}
	return topics, err
}

// sharedWith lists what both sides of a pairing will sync.
func (m *Mesh) sharedWith(welcome pairing.Welcome, bridge string) (topics, folders []string) {
	if bridge != "" {
		return []string{bridge}, []string{folderPrefix + bridge}
	}
	defer m.lock()()
	topics, folders = []string{}, []string{ownFolder}
	for _, topic := range m.survey.synced { // which has the inviter's fleets by now
		if slices.Contains(welcome.Fleets, topic) || !welcome.DeclinesAll && !slices.Contains(welcome.Declines, topic) {
			topics, folders = append(topics, topic), append(folders, folderPrefix+topic)
		}
	}
	return topics, folders
}

func (m *Mesh) look(folders []string, inviter string, promised map[string]int64) (seen arrival) {
	for _, folder := range folders {
		view, err := m.engine.View(folder)
		if err != nil {
			seen.waiting = append(seen.waiting, folder)
			continue
		}
		here, there := view.Estimate(""), view.Estimate(inviter)
		if !view.Scanned || view.Version(inviter) < max(promised[folder], 1) || view.Lacks("") || view.Lacks(inviter) {
			seen.waiting = append(seen.waiting, folder)
		}
		seen.left.Files += here.Files + there.Files
		seen.left.Bytes += here.Bytes + there.Bytes
		seen.version += view.Version("") + view.Version(inviter)
		view.Release()
	}
	seen.version += m.engine.Traffic(inviter) >> 20 // a large file moves no index until it is whole
	return seen
}
