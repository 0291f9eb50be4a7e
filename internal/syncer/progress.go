package syncer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// Online reports whether a device is connected, and has accepted this one.
func (e *Engine) Online(device string) bool {
	link := e.linkTo(device)
	return link != nil && link.Statistics().InBytesTotal > 0
}

// Refuses reports whether a device is reached, and keeps turning this one away.
func (e *Engine) Refuses(device string) bool {
	s := e.running.Load()
	if s == nil || e.Online(device) {
		return false
	}
	count, _ := s.refusals.Load(deviceID(device))
	inARow, _ := count.(int)
	return inARow >= 3 // fewer are usual while a new machine is being introduced
}

// Traffic returns the bytes exchanged with a device since it connected.
func (e *Engine) Traffic(device string) int64 {
	link := e.linkTo(device)
	if link == nil {
		return 0
	}
	return link.Statistics().InBytesTotal + link.Statistics().OutBytesTotal
}

// A Backlog is what a machine lacks of a folder.
type Backlog struct {
	Files int
	Bytes int64
}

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

// Backlog returns what a device still has to fetch or delete. For a peer it
// reads the whole index.
func (v View) Backlog(device string) (backlog Backlog) {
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
	return Backlog{Files: need.Files + need.Deleted, Bytes: need.Bytes}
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

// Trouble returns what keeps a folder, or some of its files, from syncing.
func (e *Engine) Trouble(folder string) error {
	s := e.running.Load()
	if s == nil {
		return nil
	}
	if stored, ok := s.broken.Load(folder); ok {
		err, _ := stored.(error)
		return err
	}
	if _, _, err := s.model.State(folder); err != nil {
		return err
	}
	failures, _ := s.model.FolderErrors(folder)
	for _, failure := range failures {
		// These pass when a peer returns, or with the next round.
		if !strings.Contains(failure.Err, "no connected device") && !strings.Contains(failure.Err, "pull: ") {
			return fmt.Errorf("%s: %s", failure.Path, failure.Err)
		}
	}
	return nil
}
