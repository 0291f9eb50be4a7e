package syncer

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// A survey puts what it finds under a device that has never existed. The highest
// ids lose a tie, so that no peer has to index an equal file again.
const firstNobody = math.MaxUint64 - math.MaxUint32

// newNobody returns such a device. The next id marks a file as forgotten.
func newNobody() protocol.ShortID { return protocol.ShortID(firstNobody + uint64(rand.Uint32())&^1) }

// A forgotten file is one that is written once, and of which an index lost track.
// Any deletion of that name was a deletion of this very file, so it wins, where
// Syncthing would bring the file back to every device.
func isForgotten(file protocol.FileInfo) bool {
	return file.ModifiedBy >= firstNobody && file.ModifiedBy&1 == 1 && !file.IsDeleted()
}

func markForgotten(file *protocol.FileInfo) {
	file.ModifiedBy |= 1
	file.Version = protocol.Vector{}.Update(file.ModifiedBy)
}

func (f Folder) isWrittenOnce(name string) bool {
	top, _, inside := strings.Cut(filepath.ToSlash(name), "/")
	return inside && slices.Contains(f.WrittenOnce, top)
}

// letDeletionsWin amends a peer's entries before they are stored. Where one of us
// has a forgotten file and the other its deletion, the entry becomes a deletion
// that follows both. We then pull it, and so announce it to all.
func letDeletionsWin(files *db.FileSet, entries []protocol.FileInfo) {
	matters := func(entry protocol.FileInfo) bool { return entry.IsDeleted() || isForgotten(entry) }
	if !slices.ContainsFunc(entries, matters) {
		return
	}
	snapshot, err := files.Snapshot()
	if err != nil {
		return
	}
	defer snapshot.Release()
	for i, theirs := range entries {
		if !matters(theirs) {
			continue
		}
		ours, _ := snapshot.Get(protocol.LocalDeviceID, theirs.Name)
		if !ours.Version.Concurrent(theirs.Version) {
			continue
		}
		switch {
		case ours.IsDeleted() && isForgotten(theirs):
			ours.Version, ours.Sequence = ours.Version.Merge(theirs.Version), theirs.Sequence
			entries[i] = ours
		case theirs.IsDeleted() && isForgotten(ours):
			entries[i].Version = theirs.Version.Merge(ours.Version)
		}
	}
}
