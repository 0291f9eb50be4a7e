package treewatch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A directory is what the poll remembers of one.
type directory struct {
	modified time.Time
	heard    bool // an event came from it since the last poll
	suspect  bool // it has changed, and the event may be on its way
}

// arm watches top and every directory below it.
func (w *Watcher) arm(top string) {
	_ = fs.WalkDir(os.DirFS(w.dir), filepath.ToSlash(top), func(slashed string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // the scan reports what it cannot read
		}
		if neverSynced(entry.Name()) {
			return fs.SkipDir
		}
		path := filepath.FromSlash(slashed)
		w.watch(path)
		if info, err := entry.Info(); err == nil {
			w.dirs[path] = &directory{modified: info.ModTime()}
		}
		return nil
	})
}

// forget drops the watches of a directory that is gone. One that was moved
// would go on reporting under its old name.
func (w *Watcher) forget(top string) {
	if w.dirs[top] == nil {
		return
	}
	for path := range w.dirs {
		if path == top || strings.HasPrefix(path, top+string(filepath.Separator)) {
			delete(w.dirs, path)
			w.unwatch(path)
		}
	}
}

// findSilentChanges queues the directories that changed without an event, as
// they do on NFS, SMB and WSL. It returns when to look again.
func (w *Watcher) findSilentChanges() time.Duration {
	next := w.poll
	var silent []string
	for path, known := range w.dirs {
		info, err := os.Stat(filepath.Join(w.dir, path))
		if err != nil {
			continue
		}
		if known.heard && !w.affords(path) {
			known.heard = false // its last events may not tell of all that changed
		}
		if !known.heard && !info.ModTime().Equal(known.modified) {
			if !known.suspect {
				known.suspect, next = true, min(next, eventDelay)
				continue
			}
			silent = append(silent, path)
		}
		*known = directory{modified: info.ModTime()}
	}
	for _, path := range silent {
		w.arm(path)
		w.queue.add(path, minor, time.Now())
	}
	return next
}

const eventDelay = 250 * time.Millisecond

// neverSynced reports whether name is Syncthing's own, or one that the ignore
// rules of every fleet cover.
func neverSynced(name string) bool {
	return slices.Contains([]string{".stfolder", ".stversions", ".stignore", ".fleet-local"}, name) ||
		slices.ContainsFunc([]string{".tmp-", ".syncthing.", "~syncthing~"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
