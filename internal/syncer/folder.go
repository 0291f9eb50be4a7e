package syncer

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncthing/syncthing/lib/events"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
	"github.com/fleetfs/fleet/internal/treewatch"
)

// relayDelay is how long news of files that came from a peer may wait. Most
// peers have heard from the writer, so these are sent in batches.
const relayDelay = 25 * time.Millisecond

// A folder is a running Folder. It turns file events into scans, and scans into
// early index updates.
type folder struct {
	Folder
	session *session
	marker  string
	lane    *workaround.Lane
	referee workaround.Referee
	watcher *treewatch.Watcher
	ctx     context.Context
	stop    func()

	pulling atomic.Bool
	fetches atomic.Int32 // begun in this round
	scanned atomic.Bool  // the first scan has ended
	placed  sync.Map     // the names that Syncthing renamed into place, until their events come
}

func (s *session) folder(id string) *folder {
	stored, _ := s.folders.Load(id)
	f, _ := stored.(*folder)
	return f
}

func (s *session) armFolder(planned Folder, marker string) *folder {
	f := &folder{Folder: planned, session: s, marker: marker, lane: workaround.NewLane()}
	f.watcher = treewatch.Arm(f.Path, f)
	ctx, cancel := context.WithCancel(s.ctx)
	unregister := workaround.Files(f.Path, f)
	s.folders.Store(f.ID, f)
	f.ctx, f.stop = ctx, func() {
		cancel()
		unregister()
		s.folders.CompareAndDelete(f.ID, f)
	}
	return f
}

func (f *folder) run() {
	defer f.stop()
	f.session.services.Go(f.keepUp)
	go f.awaitFirstScan()
	f.watcher.Run(f.ctx)
}

func (f *folder) handle(event events.Event) {
	switch event.Type { //nolint:exhaustive // session.handle passes only these
	case events.LocalIndexUpdated:
		if !f.session.index.advance(f.Folder) {
			f.disown()
		}
		var delay time.Duration
		if f.pulling.Load() {
			delay = relayDelay
		}
		for _, link := range f.session.allLinks() {
			link.Rush(f.ID, delay)
		}
		f.session.Host.Changed(f.ID)
	case events.StateChanged:
		from, to := workaround.Field[string](event, "from"), workaround.Field[string](event, "to")
		if pulling := strings.HasPrefix(to, "sync"); f.pulling.Swap(pulling) && !pulling && f.ctx.Err() == nil {
			f.session.index.journal(f.ID).clear()
		}
		if to == "sync-preparing" {
			f.lane.NewRound()
			f.fetches.Store(0)
		}
		if from == "error" || to == "error" {
			f.session.Host.Changed(f.ID)
		}
	case events.ItemStarted:
		fetch := workaround.Field[string](event, "type") == "file" && workaround.Field[string](event, "action") == "update"
		if fetch && f.fetches.Add(1) == longRound {
			f.hurryUrgent()
		}
	case events.ItemFinished:
		name, failure := workaround.Field[string](event, "item"), workaround.Field[*string](event, "error")
		if failure == nil && workaround.Field[string](event, "action") == "delete" {
			f.finishDeletion(name)
		} else if failure != nil && strings.Contains(*failure, "pull: ") {
			f.clearFailedFetch(name)
		}
	}
}
