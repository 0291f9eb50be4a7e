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
)

const (
	pollEvery    = time.Second
	compareEvery = 30 // polls, and as many again for each thousand records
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
	h.others[dir] = changed
	if h.watcher != nil {
		_ = h.watcher.Add(dir)
	}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.others, dir)
		if h.watcher != nil {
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
				h.complain(l.keeper.restore(polls))
				h.complain(errors.Join(l.keeper.adopt(), l.keeper.mendIndex()))
			}
			polls++
		}
	}
}

// mostRemembered bounds the troubles that a hub knows it has logged.
const mostRemembered = 10_000

// complain logs each trouble once, though it is met at every poll.
func (h *Hub) complain(err error) {
	if err == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	text := strings.TrimSpace(err.Error())
	if h.logged[text] {
		return
	}
	if len(h.logged) == mostRemembered {
		clear(h.logged) // a repeat is better than silence
	}
	h.logged[text] = true
	h.log.Warn(text)
}
