package workaround

import (
	"maps"
	"slices"
	"sync"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// A Referee keeps one folder's versions in an order that every device agrees on.
//
// Syncthing inserts a version before the first that it beats, and never sorts.
// But beating goes in circles: a deletion beats the file that it followed, which
// may beat a concurrent file, which beats the deletion. A list can then keep the
// wrong version at its head for good, and two devices differ while each is in sync.
type Referee struct {
	receiving sync.RWMutex // a peer's entry is put back only while none arrives

	mutex     sync.Mutex
	contested map[string]bool // the names that had concurrent versions at the last look
}

// Receive calls store, which adds a peer's entries to files, and then mends the
// order of their versions. It reports whether that changed anything. A whole index
// also removes entries, so it needs a look at every contested name.
func (r *Referee) Receive(files *db.FileSet, entries []protocol.FileInfo, whole bool, store func()) (mended bool) {
	r.receiving.RLock()
	store()
	r.receiving.RUnlock()

	var names []string
	if whole {
		r.mutex.Lock()
		names = slices.Collect(maps.Keys(r.contested))
		r.mutex.Unlock()
	}
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	if names = r.misordered(files, names); len(names) == 0 {
		return false
	}
	r.receiving.Lock()
	defer r.receiving.Unlock()
	for _, name := range names {
		mended = reinsert(files, name) || mended
	}
	return mended
}

func (r *Referee) misordered(files *db.FileSet, names []string) (wrong []string) {
	snapshot, err := files.Snapshot()
	if err != nil {
		return nil
	}
	defer snapshot.Release()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.contested == nil {
		r.contested = map[string]bool{}
	}
	for _, name := range names {
		if !isContested(snapshot, name) {
			delete(r.contested, name)
			continue
		}
		r.contested[name] = true
		latest := latestVersions(snapshot, name)
		if head, _ := snapshot.GetGlobalTruncated(name); len(latest) > 0 && !head.Version.Equal(latest[len(latest)-1].Version) {
			wrong = append(wrong, name)
		}
	}
	return wrong
}

// isContested mostly takes one read, as each version in a list follows the next,
// and among deletions it does not matter which wins.
func isContested(snapshot *db.Snapshot, name string) bool {
	list := snapshot.DebugGlobalVersions(name)
	if list == nil || len(list.GetVersions()) < 2 {
		return false
	}
	versions := list.GetVersions()
	for i := range versions[1:] {
		if !protocol.VectorFromWire(versions[i].GetVersion()).GreaterEqual(protocol.VectorFromWire(versions[i+1].GetVersion())) {
			return IsHeld(snapshot, name)
		}
	}
	return false
}

// IsHeld reports whether any device has a version of a file that is no deletion.
func IsHeld(snapshot *db.Snapshot, name string) bool {
	if list := snapshot.DebugGlobalVersions(name); list != nil {
		for _, version := range list.GetVersions() {
			if !version.GetDeleted() {
				return true
			}
		}
	}
	return false
}

type held struct {
	protocol.FileInfo
	by protocol.DeviceID
}

// latestVersions returns the entries that no other follows, with the winner last.
func latestVersions(snapshot *db.Snapshot, name string) []held {
	var all []held
	for _, version := range snapshot.DebugGlobalVersions(name).GetVersions() {
		for _, id := range version.GetDevices() {
			device, _ := protocol.DeviceIDFromBytes(id)
			if file, ok := snapshot.Get(device, name); ok {
				all = append(all, held{file, device})
			}
		}
	}
	latest := slices.DeleteFunc(slices.Clone(all), func(h held) bool {
		return slices.ContainsFunc(all, func(other held) bool { return other.Version.Compare(h.Version) == protocol.Greater })
	})
	slices.SortStableFunc(latest, func(a, b held) int {
		switch {
		case a.Version.Equal(b.Version):
			return 0
		case a.WinsConflict(b.FileInfo):
			return 1
		}
		return -1
	})
	return latest
}

// reinsert stores the peers' latest entries again, each of which then passes all
// that it beats. Our own is left to the folder: if it wins, each peer that holds
// another comes round to it.
func reinsert(files *db.FileSet, name string) (changed bool) {
	snapshot, err := files.Snapshot()
	if err != nil {
		return false
	}
	defer snapshot.Release()
	for _, latest := range latestVersions(snapshot, name) {
		if latest.by != protocol.LocalDeviceID {
			files.Update(latest.by, []protocol.FileInfo{latest.FileInfo})
			changed = true
		}
	}
	return changed
}
