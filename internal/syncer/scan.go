package syncer

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/pace"
)

// Notice implements treewatch.Scanner.
func (f *folder) Notice(path string, gone bool) (own bool) {
	if gone && path == f.Anchor {
		f.disown()
	}
	_, own = f.placed.LoadAndDelete(path)
	return own
}

// disown stops all scans of a directory that is no longer the one indexed.
func (f *folder) disown() {
	_ = os.Rename(filepath.Join(f.Path, f.marker), filepath.Join(f.Path, markerDir, lostMarker))
	f.session.Host.Changed("")
}

// Scan implements treewatch.Scanner.
func (f *folder) Scan(paths []string) error {
	if f.Anchor != "" && isMissing(filepath.Join(f.Path, f.Anchor)) || !f.session.index.describes(f.Folder) {
		f.disown()
	}
	if paths = f.unindexed(paths); len(paths) == 0 {
		return nil
	}
	return f.scan(paths)
}

// scan starts over whenever the configuration changes: a change can restart the
// folder, and Syncthing never answers for one that stopped before its first scan.
func (f *folder) scan(paths []string) error {
	for {
		reconfigured, result := *f.session.reconfigured.Load(), make(chan error, 1)
		go func() {
			if f.lane.Scan(func() { result <- f.session.model.ScanFolderSubdirs(f.ID, slices.Clone(paths)) }) {
				f.pull()
			}
		}()
		select {
		case err := <-result:
			return err
		case <-f.ctx.Done():
			return f.ctx.Err()
		case <-reconfigured:
		}
	}
}

// awaitFirstScan relies on any scan waiting for the first to end. One that a
// restart cut short does not count.
func (f *folder) awaitFirstScan() {
	for pause := time.Millisecond; f.scan([]string{markerDir}) != nil; pause = min(2*pause, time.Second) {
		if !pace.Sleep(f.ctx, pause) {
			return
		}
	}
	f.scanned.Store(true)
	f.session.Host.Changed(f.ID)
}

// unindexed spares the folder, which does one thing at a time, a scan that would
// find nothing. It takes one snapshot for all: each waits for the batch of a peer's
// index that is being stored, and thousands of those waits would take minutes.
func (f *folder) unindexed(paths []string) []string {
	snapshot, err := f.session.model.DBSnapshot(f.ID)
	if err != nil {
		return paths
	}
	defer snapshot.Release()
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		known, ok := snapshot.Get(protocol.LocalDeviceID, path)
		if !ok || known.IsInvalid() {
			return false
		}
		info, err := os.Lstat(filepath.Join(f.Path, path))
		if err != nil {
			return os.IsNotExist(err) && known.IsDeleted()
		}
		return isAsIndexed(info, known)
	})
}

// pull starts a round of pulls, as any index update does, even an empty one.
func (f *folder) pull() {
	for _, link := range f.session.allLinks() {
		if slices.Contains(gateway{session: f.session}.Offered(link.DeviceID()), f.ID) {
			_ = f.session.model.IndexUpdate(link, &protocol.IndexUpdate{Folder: f.ID})
		}
	}
}
