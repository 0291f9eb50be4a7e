package workaround

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/syncthing/syncthing/lib/config"
	"github.com/syncthing/syncthing/lib/fs"
)

// FilesType is the kind of file system to configure for a folder that has a
// Keeper.
const FilesType config.FilesystemType = "fleet"

// A Keeper takes the place of Syncthing's versioning, which lists a directory
// for each file that it keeps, keeps one version a second, and turns every move
// into a copy that it does not flush.
type Keeper interface {
	// Discard takes a regular file that Syncthing wants gone. If replaced is
	// set, a new version may be about to take its place, and it can stay.
	Discard(name string, replaced bool) error
	// Edited reports whether a file holds an edit of this device's that is worth
	// a conflict copy. Another's version is for that device to keep.
	Edited(name string) bool
	// Placing says that Syncthing is about to rename a file into place.
	Placing(staged, name string)
}

var keepers sync.Map // a folder's URI -> Keeper; Syncthing's registry of file systems is global

// Files registers the keeper of the folder at path.
func Files(path string, keeper Keeper) (unregister func()) {
	keepers.Store(path, keeper)
	return func() { keepers.CompareAndDelete(path, keeper) }
}

func init() {
	fs.RegisterFilesystemType(FilesType.ToFS(), func(path string, options ...fs.Option) (fs.Filesystem, error) {
		return files{fs.NewFilesystem(fs.FilesystemTypeBasic, path, options...), path}, nil
	})
}

// errStopping keeps the last moments of a pull from going on unkept.
var errStopping = errors.New("the folder is stopping")

type files struct {
	fs.Filesystem
	path string
}

func (f files) keeper() (Keeper, bool) {
	registered, _ := keepers.Load(f.path)
	keeper, ok := registered.(Keeper)
	return keeper, ok
}

func (f files) Remove(name string) error {
	if fs.IsTemporary(name) {
		return f.Filesystem.Remove(name)
	}
	if info, err := f.Lstat(name); err != nil || !info.IsRegular() {
		return f.Filesystem.Remove(name)
	}
	keeper, ok := f.keeper()
	if !ok {
		return errStopping
	}
	_, err := f.Lstat(fs.TempName(name))
	return keeper.Discard(name, err == nil)
}

func (f files) Rename(from, to string) error {
	switch keeper, ok := f.keeper(); {
	case !ok:
		return errStopping
	case fs.IsTemporary(from):
		keeper.Placing(from, to)
	case strings.Contains(filepath.Base(to), ".sync-conflict-") && !keeper.Edited(from):
		return f.Remove(from)
	}
	return f.Filesystem.Rename(from, to)
}

// MkdirAll never makes the folder itself: a missing one may be on a disk that
// is not mounted.
func (f files) MkdirAll(name string, mode fs.FileMode) error {
	if _, err := f.Stat("."); err != nil {
		return err
	}
	return f.Filesystem.MkdirAll(name, mode)
}
