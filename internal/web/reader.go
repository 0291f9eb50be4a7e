package web

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/ops"
)

// What each kind of change spoils, of all that a reader keeps.
const (
	spoilsSession = feed.Fleets | feed.Settings
	spoilsRecords = feed.Records
	spoilsNeeds   = feed.Fleets | feed.Records | feed.Posts | feed.Node | feed.Agents
)

// A reader serves one fleet's pages, one at a time.
type reader struct {
	fleets *fleets
	topic  string

	stale      atomic.Uint64 // a feed.Kind
	staleNeeds atomic.Bool

	mu       sync.Mutex
	session  *ops.Session
	needs    []ops.FleetNeed
	followed map[string]*time.Timer // by task

	recalling sync.Mutex
	past      ops.Past
}

// recall reads the history before any page wants it, and holds up no other page.
func (r *reader) recall() {
	session := r.fleets.session(r.topic)
	defer session.Close()
	r.recalling.Lock()
	defer r.recalling.Unlock()
	_, _ = session.Timeline(&r.past, 0) // a page will say what is wrong
}

func (r *reader) note(anywhere feed.Kind) {
	r.stale.Or(uint64(anywhere)) // it reads the needs of the other fleets too
	if anywhere&spoilsNeeds != 0 {
		r.staleNeeds.Store(true)
	}
}

// begin locks the reader, and brings it up to date.
func (r *reader) begin(notify func(string)) (end func()) {
	r.mu.Lock()
	needs := r.staleNeeds.Swap(false) // first, so that it is never newer than the session
	stale := feed.Kind(r.stale.Swap(0))
	if r.session != nil && (stale&spoilsSession != 0) {
		r.session.Close()
		r.session = nil
	}
	if r.session == nil {
		r.session, needs = r.fleets.session(r.topic), true
	} else if stale&spoilsRecords != 0 {
		r.session.Reread()
	}
	if r.session.Notify = notify; needs {
		var err error
		if r.needs, err = r.session.NeedsEverywhere(); err != nil {
			notify(err.Error())
		}
	}
	return r.mu.Unlock
}

// follow has the feed tell of a task's output, while a tab keeps asking for it.
func (r *reader) follow(task string) error {
	const lease = 3 * time.Minute // a tab that is seen asks each minute
	if timer := r.followed[task]; timer != nil && timer.Reset(lease) {
		return nil
	} else if r.followed == nil {
		r.followed = map[string]*time.Timer{}
	}
	ctx, cancel := context.WithCancel(r.fleets.life)
	r.followed[task] = time.AfterFunc(lease, cancel)
	return r.session.FollowOutput(ctx, r.fleets.feed, task)
}
