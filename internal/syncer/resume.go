package syncer

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/fs"
	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/syncthing/syncthing/lib/scanner"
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
	if arrived := unrecordedArrivals(ctx, snapshot, folder); len(arrived) > 0 {
		files.Update(protocol.LocalDeviceID, arrived)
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

// unrecordedArrivals finds the files that were fetched just before a crash. A
// scan would take them for our own edits, which then conflict with the writer's
// next one, or bring back a message that has been handled since.
func unrecordedArrivals(ctx context.Context, snapshot *db.Snapshot, folder Folder) (arrived []protocol.FileInfo) {
	disk := fs.NewFilesystem(fs.FilesystemTypeBasic, folder.Path)
	snapshot.WithNeed(protocol.LocalDeviceID, func(needed protocol.FileInfo) bool {
		if info, err := disk.Lstat(needed.Name); err != nil || !info.IsRegular() || !isLiveFile(needed) || info.Size() != needed.Size {
			return true
		}
		blocks, err := scanner.HashFile(ctx, folder.ID, disk, needed.Name, needed.BlockSize(), nil, false)
		if err == nil && bytes.Equal(protocol.BlocksHash(blocks), protocol.BlocksHash(needed.Blocks)) && disk.Chtimes(needed.Name, needed.ModTime(), needed.ModTime()) == nil {
			arrived = append(arrived, needed)
		}
		return true
	})
	return arrived
}

func isLiveFile(file protocol.FileInfo) bool {
	return file.Type == protocol.FileInfoTypeFile && !file.IsDeleted() && !file.IsInvalid()
}

func isAsIndexed(info os.FileInfo, known protocol.FileInfo) bool {
	return info.Mode().IsRegular() && isLiveFile(known) && info.Size() == known.Size && info.ModTime().Equal(known.ModTime())
}
