package syncer

import (
	"os"
	"time"

	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/trash"
)

// keepUp clears away what would pile up, at the start and then each hour.
func (f *folder) keepUp() {
	for again := true; again; again = pace.Sleep(f.ctx, time.Hour) {
		f.placed.Clear() // where no events come, nothing else does
		f.expireTrash()
		f.prune(fewestPruned, time.Now().Add(-deletionsKeptFor))
	}
}

func (f *folder) expireTrash() {
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return
	}
	defer root.Close()
	if err := trash.Expire(root, time.Now()); err != nil {
		f.session.Log.Warn("emptying the trash", "folder", f.Path, "error", err)
	}
}
