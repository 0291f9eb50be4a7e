package mesh

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
	"github.com/fleetfs/fleet/protocol"
)

const (
	// fleetAnchor is what makes a directory a fleet.
	fleetAnchor = "agents"
	// rootMarker tells a root whose fleets were deleted from a bare mount point.
	rootMarker = ".fleet-root"
)

// A survey is what was found under the root.
type survey struct {
	synced   []string          // the fleets that our engine syncs
	foreign  map[string]string // the fleets that another engine syncs -> the top of its folder
	declined []string          // fleets that peers have, and that are not fetched
	closed   bool              // no new fleet is fetched at all
	away     bool              // the root cannot be seen
}

func (m *Mesh) fleetDir(topic string) string { return filepath.Join(m.root, topic) }

// surveyRoot also makes a directory for each fleet that peers have and this
// machine has never had.
func (m *Mesh) surveyRoot() survey {
	found := survey{foreign: map[string]string{}}
	topics, err := fleetfs.Topics(m.root)
	_, unmarked := os.Stat(filepath.Join(m.root, rootMarker))
	switch {
	case err != nil:
		m.trouble(m.root, err, "make it readable; nothing is deleted on other machines meanwhile")
		return survey{closed: true, away: true}
	case len(topics) == 0 && len(m.memory.Had) > 0 && unmarked != nil:
		m.trouble(m.root, errors.New("the root is missing or not mounted, so sync waits"),
			"bring it back, or fetch a fleet again with `fleet init TOPIC`; nothing was deleted on other machines")
		return survey{closed: true, away: true}
	case m.engine.OtherEngine(m.root) != "":
		found.closed = true
	case unmarked != nil:
		_ = errors.Join(os.MkdirAll(m.root, 0o777), os.WriteFile(filepath.Join(m.root, rootMarker), nil, 0o666))
	}

	wanted := m.offeredFleets()
	for _, topic := range wanted {
		if !slices.Contains(topics, topic) && !found.closed && m.fetch(topic) {
			topics = append(topics, topic)
		}
	}
	slices.Sort(topics)
	for _, topic := range topics {
		if other := m.engine.OtherEngine(m.fleetDir(topic)); other != "" {
			found.foreign[topic] = other
			if m.engine.OtherEngine(m.root) != "" && syncer.Yield(m.fleetDir(topic)) {
				m.prepare(topic) // the ignore rules now belong at the top of that folder
			}
		} else if m.prepare(topic) {
			found.synced = append(found.synced, topic)
		}
	}
	for _, topic := range slices.Concat(wanted, topics, m.memory.Had) {
		if !slices.Contains(found.synced, topic) {
			found.declined = append(found.declined, topic)
		}
		if !slices.Contains(topics, topic) {
			syncer.Disown(m.fleetDir(topic)) // it may have been emptied, and be made again
		}
	}
	found.declined = sortedSet(found.declined)
	stillOffered := slices.DeleteFunc(m.memory.Had, func(topic string) bool { return !slices.Contains(wanted, topic) })
	m.memory.Had = sortedSet(slices.Concat(found.synced, stillOffered))
	return found
}

// offeredFleets lists the fleets that peers share with this machine.
func (m *Mesh) offeredFleets() []string {
	var topics []string
	for _, peer := range m.roster.Peers() {
		if peer.Kind == roster.Owner {
			topics = append(topics, peer.Fleets...)
		}
		for _, share := range peer.Shares {
			if share.Host == m.roster.Self.Device {
				topics = append(topics, share.Fleet)
			}
		}
	}
	return sortedSet(slices.DeleteFunc(topics, func(topic string) bool { return protocol.CheckTopic(topic) != nil }))
}

// fetch makes an empty fleet for the engine to fill. It leaves one that was
// deleted here deleted, and never takes over a directory of other things.
func (m *Mesh) fetch(topic string) bool {
	dir, again := m.fleetDir(topic), "`fleet init "+topic+"`"
	entries, err := os.ReadDir(dir)
	switch {
	case slices.Contains(m.memory.Had, topic):
		m.trouble(dir, errors.New("this fleet is gone from this machine, and other machines still have it"),
			"fetch it again with "+again+", or delete it on those too")
	case len(entries) > 0:
		m.trouble(dir, errors.New("another machine has a fleet of this name, and here it is a directory of other files"),
			"move it away, or sync it as it is with "+again)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		m.trouble(dir, err, "move it away, to make room for the fleet of that name")
	default:
		if err = os.MkdirAll(filepath.Join(dir, fleetAnchor), 0o777); err == nil {
			return true
		}
		m.trouble(dir, err, "make room in the root, or make it writable")
	}
	return false
}

// prepare reports whether a fleet is fit to sync.
func (m *Mesh) prepare(topic string) bool {
	dir := m.fleetDir(topic)
	if err := protocol.CheckTopic(topic); err != nil {
		m.trouble(dir, err, "rename it, and it will sync")
		return false
	}
	if m.holdsHome(topic) {
		m.trouble(dir, errors.New("it is not synced, as it holds this machine's keys"),
			"move the home out of it, and set $FLEET_HOME")
		return false
	}
	fleet, err := fleetfs.Open(dir)
	if err == nil {
		err = errors.Join(fleet.AddIgnores(), fleet.Close())
	}
	if err != nil {
		m.trouble(dir, err, "it syncs when its .stignore can be written")
	}
	return err == nil
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
