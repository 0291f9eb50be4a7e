package syncer

import (
	"slices"
	"strings"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// A Backlog is what a machine lacks of a folder.
type Backlog struct {
	Files int
	Bytes int64
	// Rough says that this is an estimate.
	Rough bool
}

// Counting a peer's backlog reads the whole index, so a longer one gets an estimate.
const longestCounted = 5000

// A View is one folder as every device last said it had it. Release it soon.
type View struct {
	snapshot *db.Snapshot
	// Scanned says that the files which were here at the start are indexed.
	Scanned bool
}

// View returns a view of a folder that is running.
func (e *Engine) View(folder string) (View, error) {
	s := e.running.Load()
	if s == nil {
		return View{}, ErrStopped
	}
	f := s.folder(folder)
	snapshot, err := s.model.DBSnapshot(folder)
	return View{snapshot, f != nil && f.scanned.Load()}, err
}

// Release ends the view.
func (v View) Release() { v.snapshot.Release() }

// Version returns how far a device's index has got, as far as is known here.
// The empty device is this one, here and below.
func (v View) Version(device string) int64 { return v.snapshot.Sequence(viewed(device)) }

// Backlog returns what a device still has to fetch or delete.
func (v View) Backlog(device string) (backlog Backlog) {
	if device != "" && v.snapshot.GlobalSize().TotalItems() > longestCounted {
		return v.Estimate(device)
	}
	v.snapshot.WithNeedTruncated(viewed(device), func(needed protocol.FileInfo) bool {
		if needed.Type == protocol.FileInfoTypeFile {
			backlog.Files++
			backlog.Bytes += needed.FileSize()
		}
		return true
	})
	return backlog
}

// Estimate is Backlog from Syncthing's running counts, which are free to read
// but drift when an index is sent anew.
func (v View) Estimate(device string) Backlog {
	need := v.snapshot.NeedSize(viewed(device))
	return Backlog{Files: need.Files + need.Deleted, Bytes: need.Bytes, Rough: true}
}

// Lacks reports whether a device has anything to fetch or delete, even a directory.
func (v View) Lacks(device string) (lacks bool) {
	v.snapshot.WithNeedTruncated(viewed(device), func(needed protocol.FileInfo) bool {
		lacks = !needed.IsSymlink()
		return !lacks
	})
	return lacks
}

// Needed returns the files under a prefix that this machine still has to fetch.
func (v View) Needed(prefix string) (names []string) {
	v.snapshot.WithNeedTruncated(protocol.LocalDeviceID, func(needed protocol.FileInfo) bool {
		if needed.Type == protocol.FileInfoTypeFile && !needed.IsDeleted() && strings.HasPrefix(needed.Name, prefix) {
			names = append(names, needed.Name)
		}
		return true
	})
	return names
}

// Held returns those of the paths that a device has on its disk.
func (v View) Held(device string, paths []string) []string {
	id := viewed(device)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		file, ok := v.snapshot.Get(id, path)
		return !ok || file.IsDeleted() || file.IsInvalid()
	})
}

// Writer returns the short id of the device that last changed a file.
func (v View) Writer(path string) string {
	file, _ := v.snapshot.Get(protocol.LocalDeviceID, path)
	return file.ModifiedBy.String()
}

func viewed(device string) protocol.DeviceID {
	if device == "" {
		return protocol.LocalDeviceID
	}
	return deviceID(device)
}
