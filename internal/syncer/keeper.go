package syncer

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/trash"
)

// Discard implements workaround.Keeper.
func (f *folder) Discard(name string, replaced bool) error {
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	now := time.Now()
	if replaced { // a half-fetched version can lie beside a file that was deleted since
		latest, _, _ := f.session.model.CurrentGlobalFile(f.ID, name)
		replaced = !latest.IsDeleted() && !latest.IsDirectory()
	}
	if !replaced {
		return trash.Take(root, name, now)
	}
	if slices.Contains(f.Restless, filepath.Dir(name)) {
		now = now.Truncate(time.Hour)
	}
	return trash.Keep(root, name, now)
}

// Edited implements workaround.Keeper.
func (f *folder) Edited(name string) bool {
	if slices.Contains(f.Hints, filepath.Dir(name)) {
		return false
	}
	current, known, _ := f.session.model.CurrentFolderFile(f.ID, name)
	return !known || current.ModifiedBy == f.session.Identity.id().Short()
}

// Placing implements workaround.Keeper.
func (f *folder) Placing(staged, name string) {
	f.session.index.journal(f.ID).note(name, filepath.Join(f.Path, staged))
	f.placed.Store(name, true)
}
