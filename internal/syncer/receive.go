package syncer

import (
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

func (g gateway) Index(conn protocol.Connection, index *protocol.Index) error {
	return g.receive(index.Folder, index.Files, true, func() error { return g.Model.Index(conn, index) })
}

func (g gateway) IndexUpdate(conn protocol.Connection, update *protocol.IndexUpdate) error {
	return g.receive(update.Folder, update.Files, false, func() error { return g.Model.IndexUpdate(conn, update) })
}

// receive amends a peer's entries, has the model store them, and lets new files
// pass large transfers.
func (g gateway) receive(id string, entries []protocol.FileInfo, whole bool, store func() error) (err error) {
	news := false
	for i, entry := range entries {
		entries[i].RawInvalid = entry.RawInvalid || entry.IsSymlink() // it could point anywhere on this machine
		news = news || !entry.IsDeleted() && entry.ModifiedBy != g.Self().Short()
	}
	files, err := workaround.FileSet(g.Model, id)
	g.session.check(err)
	f := g.session.folder(id)
	if f == nil || files == nil {
		return store()
	}
	letDeletionsWin(files, entries)
	mended := f.referee.Receive(files, entries, whole, func() {
		if err = store(); news {
			f.lane.News()
		}
	})
	if mended {
		f.pull()
	}
	return err
}
