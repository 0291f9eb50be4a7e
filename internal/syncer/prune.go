package syncer

import (
	"errors"
	"time"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// Syncthing keeps an entry for every file that has ever been deleted, on each device
// for each device, and sends them all to a new one. A message leaves two.
const (
	// A deletion is kept until no transfer of its file can still be under way.
	deletionsKeptFor = time.Hour
	// Peers forget our entries only by getting the whole index anew, so there must be
	// this many to forget, and more than there are files.
	fewestPruned = 5000
)

// prune forgets the old deletions of write-once files that no device is known to hold.
// At worst one that was out of reach brings such a file back.
func (f *folder) prune(fewest int, before time.Time) {
	files, err := workaround.FileSet(f.session.model, f.ID)
	if f.session.check(err); files == nil {
		return
	}
	spent := f.spentDeletions(files, fewest, before)
	if len(spent) == 0 || f.session.index.doubt(f.ID, 0) != nil {
		return
	}
	files.RemoveLocalItems(spent)
	f.session.hangUp(f.Devices, errors.New("a folder's index has been pruned"))
	f.session.redial()
}

func (f *folder) spentDeletions(files *db.FileSet, fewest int, before time.Time) (names []string) {
	snapshot, err := files.Snapshot()
	if err != nil {
		return nil
	}
	defer snapshot.Release()
	count := snapshot.LocalSize()
	if fewest = max(fewest, count.Files); count.Deleted < fewest {
		return nil
	}
	snapshot.WithHaveTruncated(protocol.LocalDeviceID, func(file protocol.FileInfo) bool {
		if file.IsDeleted() && file.ModTime().Before(before) && f.isWrittenOnce(file.Name) && !workaround.IsHeld(snapshot, file.Name) {
			names = append(names, file.Name)
		}
		return f.ctx.Err() == nil
	})
	if len(names) < fewest {
		return nil
	}
	return names
}
