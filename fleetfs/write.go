package fleetfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// Files get the permissions that the user's umask allows, as an editor's would.
const (
	filePerm = 0o666
	dirPerm  = 0o777
)

// A writer holds the lock on one desk: a directory under LocalDir in which
// files are staged. Whatever the next holder finds staged there is the debris
// of a crash, so no temp file is ever left for long, or where others look.
type writer struct {
	*Fleet
	desk string
}

// withDesk runs write while it holds a desk's lock, and passes it the names of
// the files that were on the desk.
func (f *Fleet) withDesk(desk string, write func(w writer, found []string) error) error {
	lock, err := f.lockFile(desk + "/lock")
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return fmt.Errorf("cannot write to the fleet %s: %w", f.dir, err)
	}
	defer lock.Close()
	found, err := f.Names(desk)
	if err != nil {
		return err
	}
	for _, name := range found {
		if strings.HasPrefix(name, durable.TempPrefix) {
			_ = f.root.Remove(desk + "/" + name) // the next writer tries again
		}
	}
	return write(writer{f, desk}, found)
}

// withRoster serialises changes to the set of agents, and to the fleet itself.
func (f *Fleet) withRoster(write func(writer) error) error {
	return f.withDesk(LocalDir+"/roster", func(w writer, _ []string) error { return write(w) })
}

// lockFile creates the file through the root, so that flock, which opens it by
// path, is never led outside the fleet.
func (f *Fleet) lockFile(name string) (*flock.Flock, error) {
	err := f.inDir(path.Dir(name), func() error {
		file, err := f.root.OpenFile(name, os.O_RDWR|os.O_CREATE, filePerm)
		if err != nil {
			return err
		}
		return file.Close()
	})
	return flock.New(f.Path(name), flock.SetFlag(os.O_RDWR)), err
}

// inDir runs an action that needs a directory, and makes the directory only if
// the action finds it missing.
func (f *Fleet) inDir(dir string, action func() error) error {
	if err := action(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := f.makeDir(dir); err != nil {
		return err
	}
	return action()
}

func (f *Fleet) makeDir(dir string) error {
	if f.quick.isDir(dir) {
		return nil
	} else if info, err := f.root.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := f.root.MkdirAll(dir, dirPerm); err != nil {
		return err
	}
	for dir != "." {
		dir = path.Dir(dir)
		if err := durable.SyncDir(f.root, dir); err != nil {
			return err
		}
	}
	return nil
}

// put writes a whole file, atomically and durably.
func (w writer) put(name string, data []byte) error {
	return w.putAll([]newFile{{name, func() ([]byte, error) { return data, nil }}})
}

// A newFile makes its content late, so that many large ones need not be in
// memory together.
type newFile struct {
	name    string
	content func() ([]byte, error)
}

// putAll takes every file through each step before the next, which lets the
// file system flush them together. They appear in order.
func (w writer) putAll(files []newFile) error {
	desk, err := w.root.OpenRoot(w.desk)
	if err != nil {
		return err
	}
	defer desk.Close()
	staged := make([]string, len(files))
	err = inParallel(len(files), func(i int) error {
		data, err := files[i].content()
		if err != nil {
			return err
		}
		staged[i] = w.stagingName()
		return durable.Create(desk, path.Base(staged[i]), data, filePerm)
	})
	for i, file := range files {
		if err == nil {
			err = w.publish(staged[i], file.name)
		} else if staged[i] != "" {
			_ = w.root.Remove(staged[i])
		}
	}
	if err != nil {
		return err
	}
	return inParallel(len(files), func(i int) error { return durable.SyncDir(w.root, path.Dir(files[i].name)) })
}

// putHint is put without the flushes, for a file whose loss costs nothing.
func (w writer) putHint(name string, data []byte) error {
	staged := w.stagingName()
	if err := w.root.WriteFile(staged, data, filePerm); err != nil {
		return err
	}
	return w.publish(staged, name)
}

func (w writer) stagingName() string { return w.desk + "/" + durable.TempPrefix + protocol.NewID() }

func (w writer) publish(staged, name string) error {
	if w.quick.rename(staged, name) {
		return nil
	}
	err := w.inDir(path.Dir(name), func() error { return durable.Rename(w.root, staged, name) })
	if err != nil {
		_ = w.root.Remove(staged)
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("%s cannot be written (`fleet doctor` may say why): %w", name, link.Err)
	}
	return err
}
