package syncer

import (
	"context"
	"os"
	"path/filepath"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// resume readies the index of a folder that is about to start, and reports
// whether the directory is still the one that it describes.
func (i *index) resume(ctx context.Context, folder Folder) bool {
	files, err := db.NewFileSet(folder.ID, i.Lowlevel)
	if err != nil {
		return true // Syncthing meets the same error, and reports it
	}
	snapshot, err := files.Snapshot()
	if err != nil {
		return true
	}
	defer snapshot.Release()
	if isEmptied(snapshot, folder.Path) {
		return false
	}
	if arrived := i.journal(folder.ID).unindexed(ctx, snapshot, folder); len(arrived) > 0 {
		files.Update(protocol.LocalDeviceID, arrived)
	}
	i.journal(folder.ID).clear()
	if i.crashed {
		i.survey(ctx, folder, true)
	}
	return true
}

// isEmptied reports whether dir has lost files, and has none left as it was indexed.
func isEmptied(snapshot *db.Snapshot, dir string) (emptied bool) {
	snapshot.WithHaveTruncated(protocol.LocalDeviceID, func(known protocol.FileInfo) bool {
		if !isLiveFile(known) {
			return true
		}
		info, err := os.Lstat(filepath.Join(dir, known.Name))
		intact := err == nil && isAsIndexed(info, known)
		emptied = !intact && (emptied || err != nil)
		return !intact
	})
	return emptied
}

func isLiveFile(file protocol.FileInfo) bool {
	return file.Type == protocol.FileInfoTypeFile && !file.IsDeleted() && !file.IsInvalid()
}

func isAsIndexed(info os.FileInfo, known protocol.FileInfo) bool {
	return info.Mode().IsRegular() && isLiveFile(known) && info.Size() == known.Size && info.ModTime().Equal(known.ModTime())
}
