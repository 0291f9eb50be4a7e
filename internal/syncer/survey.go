package syncer

import (
	"context"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/fs"
	"github.com/syncthing/syncthing/lib/ignore"
	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/syncthing/syncthing/lib/scanner"
)

// survey indexes the files of a folder that is not running, where the index may
// have forgotten them. Syncthing's scan would call each our own edit: a peer's
// file would then conflict with its writer's next version, and one of ours
// could lose to its own past, whose counter was higher.
//
// So they go under a device that has never existed. Such a version is neither
// before nor after any other: the later write wins, and the loser is no one's
// edit, so it gets no conflict copy (see [folder.Edited]).
//
// With sameCopy it is the index that has changed, and not the directory, so what
// was deleted meanwhile need not come back (see [isForgotten]).
func (i *index) survey(ctx context.Context, folder Folder, sameCopy bool) {
	files, err := db.NewFileSet(folder.ID, i.Lowlevel)
	if err != nil {
		return // Syncthing meets the same error, and reports it
	}
	snapshot, err := files.Snapshot()
	if err != nil {
		return
	}
	defer snapshot.Release()
	disk := fs.NewFilesystem(fs.FilesystemTypeBasic, folder.Path, files.MtimeOption())
	ignored := ignore.New(disk)
	if err := ignored.Load(".stignore"); err != nil && !fs.IsNotExist(err) {
		return
	}
	batch := db.NewFileInfoBatch(func(found []protocol.FileInfo) error {
		files.Update(protocol.LocalDeviceID, found)
		return nil
	})
	for result := range scanner.Walk(ctx, scanner.Config{
		Folder: folder.ID, Filesystem: disk, Matcher: ignored, CurrentFiler: ours{snapshot}, ShortID: newNobody(),
		IgnorePerms: true, AutoNormalize: true, Hashers: 1, ProgressTickIntervalS: -1, EventLogger: events.NoopLogger,
	}) {
		if result.Err != nil {
			continue
		}
		if _, known := snapshot.Get(protocol.LocalDeviceID, result.File.Name); sameCopy && !known && folder.isWrittenOnce(result.File.Name) {
			markForgotten(&result.File)
		}
		batch.Append(result.File)
		_ = batch.FlushIfFull() // a failure stops the engine
	}
	_ = batch.Flush()
}

type ours struct{ *db.Snapshot }

func (o ours) CurrentFile(name string) (protocol.FileInfo, bool) {
	return o.Get(protocol.LocalDeviceID, name)
}
