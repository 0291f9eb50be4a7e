package syncer

import (
	"os"
	"path/filepath"

	"github.com/syncthing/syncthing/lib/fs"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// finishDeletion deletes a file that Syncthing has spared because the deletion counts
// more edits of ours than the file does, as after a survey. It would give the file
// the deletion's own version, and the two would then stand side by side for good.
func (f *folder) finishDeletion(name string) {
	info, err := os.Lstat(filepath.Join(f.Path, name))
	if err != nil {
		return
	}
	ours, _, _ := f.session.model.CurrentFolderFile(f.ID, name)
	latest, _, _ := f.session.model.CurrentGlobalFile(f.ID, name)
	if latest.IsDeleted() && latest.Version.GreaterEqual(ours.Version) && isAsIndexed(info, ours) {
		if err := f.Discard(name, false); err != nil {
			f.session.Log.Warn("deleting a file as a peer has", "path", name, "error", err)
		}
	}
}

// clearFailedFetch removes the litter of a message that was handled before we could fetch it.
func (f *folder) clearFailedFetch(name string) {
	temp := filepath.Join(f.Path, fs.TempName(name))
	if info, err := os.Lstat(temp); err == nil && info.Size() <= workaround.SmallFile {
		_ = os.Remove(temp)
	}
}
