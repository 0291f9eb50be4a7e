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

// letDeletionsWin amends a peer's entries before they are stored. Where one of us has
// a file and the other a deletion that should beat it, the entry becomes a deletion
// that follows both. We then pull it, and so announce it to all.
func letDeletionsWin(files *db.FileSet, entries []protocol.FileInfo) {
	snapshot, err := files.Snapshot()
	if err != nil {
		return
	}
	defer snapshot.Release()
	for i, theirs := range entries {
		ours, known := snapshot.Get(protocol.LocalDeviceID, theirs.Name)
		if !known || ours.IsDeleted() == theirs.IsDeleted() || ours.IsInvalid() || theirs.IsInvalid() {
			continue
		}
		file, deletion := ours, theirs
		if ours.IsDeleted() {
			file, deletion = theirs, ours
		}
		// A file has its deletion's very version if Syncthing spared it (see finishDeletion).
		order := deletion.Version.Compare(file.Version)
		if order == protocol.Equal || isForgotten(file) && order != protocol.Greater {
			// The bare merger is a version that a peer may be giving to the file.
			deletion.Version, deletion.Sequence = deletion.Version.Copy().Merge(file.Version).Update(newNobody()), theirs.Sequence
			entries[i] = deletion
		}
	}
}
