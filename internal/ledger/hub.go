package ledger

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/fleetfs/fleet/fleetfs"
)

const (
	pollEvery    = time.Second
	compareEvery = 30 // polls
)

// A Hub is the service of a node that keeps the ledger of each fleet under the
// root, and tells the other services what changes.
type Hub struct {
	home, root string
	log        *slog.Logger
	looking    sync.Mutex
	// Until then new packs wait for the poll, so that a flood of them goes in batches.
	restUntil time.Time

	owning sync.Mutex
	own    *Ledger

	mu            sync.Mutex
	ledgers       map[string]*Ledger // by topic
	subscriptions []*Subscription
	watcher       *fsnotify.Watcher
	others        map[string]func() // what services watch, by directory
	logged        map[string]bool
}

// NewHub returns the hub of a machine.
func NewHub(home, root string, log *slog.Logger) *Hub {
	return &Hub{home: home, root: root, log: log, ledgers: map[string]*Ledger{}, others: map[string]func(){}, logged: map[string]bool{}}
}

func (*Hub) String() string { return "ledger" }

// Ledgers returns the ledger of each fleet.
func (h *Hub) Ledgers() []*Ledger {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.ledgers))
}

// Watch calls changed, which must not block, after a change in a directory, until
// stop is called. It shares the hub's watcher, of which a system allows few. An
// event can be missed, so the caller also looks on a timer.
func (h *Hub) Watch(dir string, changed func()) (stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.others[dir] = changed; h.watcher != nil {
		_ = h.watcher.Add(dir)
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.others, dir); h.watcher != nil {
			_ = h.watcher.Remove(dir)
		}
	}
}

// Serve follows the folders until ctx ends.
func (h *Hub) Serve(ctx context.Context) error {
	var events <-chan fsnotify.Event
	var overflows <-chan error
	if watcher, err := fsnotify.NewBufferedWatcher(1024); err == nil {
		defer watcher.Close()
		events, overflows = watcher.Events, watcher.Errors
		h.mu.Lock()
		h.watcher = watcher
		h.mu.Unlock()
	}
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	h.Look()
	for polls := 0; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-overflows:
			h.Look()
		case event := <-events:
			dirs := map[string][]string{}
			for more := true; more; {
				dir := filepath.Dir(event.Name)
				dirs[dir] = append(dirs[dir], filepath.Base(event.Name))
				if more = len(events) > 0; more {
					event = <-events
				}
			}
			h.dispatch(dirs)
		case <-ticker.C:
			h.Look()
			for _, l := range h.keptLedgers() {
				h.complain(l.keeper.restore(polls%compareEvery == 0))
				h.complain(errors.Join(l.keeper.adopt(), l.keeper.mendIndex()))
			}
			polls++
		}
	}
}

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
	if h.complain(err); err != nil {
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
		h.complain(errors.Join(l.keeper.refreshPacks(), l.keeper.poll()))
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

// complain logs each trouble once, though it is met at every poll.
func (h *Hub) complain(err error) {
	if err == nil {
		return
	}
	const most = 10000
	h.mu.Lock()
	defer h.mu.Unlock()
	if text := strings.TrimSpace(err.Error()); !h.logged[text] && len(h.logged) < most {
		h.logged[text] = true
		h.log.Warn(text)
	}
}
