package syncer

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/fs"
	"github.com/syncthing/syncthing/lib/protocol"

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
	watcher *treewatch.Watcher
	ctx     context.Context
	stop    func()

	pulling atomic.Bool
	scanned atomic.Bool // the first scan has ended
	placed  sync.Map    // the names that Syncthing renamed into place, until their events come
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
	go f.expireTrash()
	f.watcher.Run(f.ctx)
}

// Notice implements treewatch.Scanner.
func (f *folder) Notice(path string, gone bool) (own bool) {
	if gone && path == f.Anchor {
		Disown(f.Path)
		f.session.Host.Changed("")
	}
	_, own = f.placed.LoadAndDelete(path)
	return own
}

// Scan implements treewatch.Scanner.
func (f *folder) Scan(paths []string) error {
	if f.Anchor != "" && isMissing(filepath.Join(f.Path, f.Anchor)) {
		f.Notice(f.Anchor, true)
	}
	if paths = slices.DeleteFunc(slices.Clone(paths), f.isIndexed); len(paths) == 0 {
		return nil
	}
	// Syncthing never returns from a scan of a folder that stops before its first.
	result := make(chan error, 1)
	go func() {
		if f.lane.Scan(func() { result <- f.session.model.ScanFolderSubdirs(f.ID, paths) }) {
			f.pull()
		}
	}()
	select {
	case err := <-result:
		return err
	case <-f.ctx.Done():
		return f.ctx.Err()
	}
}

// isIndexed spares the folder, which does one thing at a time, a scan that
// would find nothing.
func (f *folder) isIndexed(path string) bool {
	known, ok, err := f.session.model.CurrentFolderFile(f.ID, path)
	if err != nil || !ok || known.IsInvalid() {
		return false
	}
	info, err := os.Lstat(filepath.Join(f.Path, path))
	if err != nil {
		return os.IsNotExist(err) && known.IsDeleted()
	}
	return info.Mode().IsRegular() && known.Type == protocol.FileInfoTypeFile && !known.IsDeleted() &&
		info.Size() == known.Size && info.ModTime().Equal(known.ModTime())
}

// pull starts a round of pulls, as any index update does, even an empty one.
func (f *folder) pull() {
	for _, link := range f.session.allLinks() {
		if slices.Contains(gateway{session: f.session}.Offered(link.DeviceID()), f.ID) {
			_ = f.session.model.IndexUpdate(link, &protocol.IndexUpdate{Folder: f.ID})
		}
	}
}

func (f *folder) handle(event events.Event) {
	switch event.Type { //nolint:exhaustive // session.handle passes only these
	case events.LocalIndexUpdated:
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
		f.pulling.Store(strings.HasPrefix(to, "sync"))
		if to == "sync-preparing" {
			f.lane.NewRound()
		}
		if from == "scanning" && !f.scanned.Swap(true) || from == "error" || to == "error" {
			f.session.Host.Changed(f.ID)
		}
	case events.ItemFinished:
		// A message that was handled before we could fetch it would leave litter.
		if failure := workaround.Field[*string](event, "error"); failure != nil && strings.Contains(*failure, "pull: ") {
			temp := filepath.Join(f.Path, fs.TempName(workaround.Field[string](event, "item")))
			if info, err := os.Lstat(temp); err == nil && info.Size() <= workaround.SmallFile {
				_ = os.Remove(temp)
			}
		}
	}
}
