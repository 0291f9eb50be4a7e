package ledger

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
)

// dispatch takes the files that changed, by directory. Reading only those spares
// a steer the listing of every open record.
func (h *Hub) dispatch(dirs map[string][]string) {
	for _, l := range h.keptLedgers() {
		if loose := l.Fleet.Path(l.looseDir()); dirs[loose] != nil {
			slices.Sort(dirs[loose])
			l.rereadRoster()
			h.complain(l.consider(slices.Compact(dirs[loose])))
			delete(dirs, loose)
		}
		if time.Now().Before(h.restUntil) {
			delete(dirs, l.Fleet.Path(l.packsDir()))
		}
	}
	h.mu.Lock()
	maps.DeleteFunc(dirs, func(dir string, _ []string) bool {
		if changed := h.others[dir]; changed != nil {
			changed()
		}
		return h.others[dir] != nil
	})
	h.mu.Unlock()
	if began := time.Now(); len(dirs) > 0 {
		h.Look()
		h.restUntil = time.Now().Add(10 * time.Since(began))
	}
}

// Look finds new fleets and reads all that is new in them, at once.
func (h *Hub) Look() {
	h.looking.Lock()
	defer h.looking.Unlock()
	topics, err := fleetfs.Topics(h.root)
	h.complain(err)
	if err != nil {
		return
	}
	h.mu.Lock()
	maps.DeleteFunc(h.ledgers, func(topic string, _ *Ledger) bool { return !slices.Contains(topics, topic) })
	dirs := append(slices.Collect(maps.Keys(h.others)), h.root)
	h.mu.Unlock()
	for _, topic := range topics {
		h.complain(h.follow(topic))
		for _, dir := range []string{".", filepath.Dir(looseDir), looseDir, packsDir} {
			dirs = append(dirs, filepath.Join(h.root, topic, dir))
		}
	}
	h.mu.Lock()
	for _, dir := range dirs {
		if h.watcher != nil {
			_ = h.watcher.Add(dir) // it may not exist yet
		}
	}
	h.mu.Unlock()
	for _, l := range h.keptLedgers() {
		l.forgetRoster()
		h.complain(errors.Join(l.keeper.refreshPacks(), l.keeper.poll(), l.keeper.archiveEras()))
	}
}

func (h *Hub) follow(topic string) error {
	dir := filepath.Join(h.root, topic)
	h.mu.Lock()
	known := h.ledgers[topic]
	h.mu.Unlock()
	if known != nil && known.Fleet.InPlace() {
		return nil
	}
	fleet, err := fleetfs.Open(dir)
	if err != nil {
		return err
	}
	fleet.OnProblem = func(problem fleetfs.Problem) { h.complain(errors.New(topic + "/" + problem.String())) }
	l := &Ledger{Fleet: fleet, home: h.home}
	if err := l.startKeeping(h); err != nil {
		return errors.Join(err, fleet.Close())
	}
	// A service must not act on a request before it sees the stop that follows it.
	h.complain(errors.Join(l.keeper.refreshPacks(), l.Refresh()))
	h.mu.Lock()
	h.ledgers[topic] = l
	h.mu.Unlock()
	h.announce(Change{Ledger: l})
	for _, subject := range l.Subjects("") {
		h.announce(Change{l, subject})
	}
	return nil
}

// keptLedgers returns the fleets' ledgers, the owner's, and the memory of each.
func (h *Hub) keptLedgers() []*Ledger {
	all := h.Ledgers()
	own, err := h.Own()
	h.complain(err)
	if err == nil {
		all = append(all, own)
	}
	for _, l := range all {
		memory, err := l.openMemory()
		h.complain(err)
		if err == nil {
			all = append(all, memory)
		}
	}
	return all
}
