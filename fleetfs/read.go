package fleetfs

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/fleetfs/fleet/internal/durable"
)

// readFlags keep a named pipe from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// ReadFile returns a regular file of the fleet, given its slash-separated path.
func (f *Fleet) ReadFile(path string, limit int) ([]byte, error) {
	if data, ok := f.quick.read(path, limit); ok {
		return data, nil
	}
	data, _, err := durable.ReadIn(f.root, path, int64(limit))
	return data, err
}

func (f *Fleet) openFile(path string, limit int64) (*os.File, fs.FileInfo, error) {
	if file := f.quick.file(path); file != nil {
		return durable.Regular(file, limit)
	}
	return durable.OpenIn(f.root, path, limit)
}

// Names lists a directory of the fleet, in order. A missing one is empty.
func (f *Fleet) Names(dir string) (names []string, err error) {
	names, ok := f.quick.names(dir)
	if !ok {
		names, err = f.unsortedNames(dir)
	}
	slices.Sort(names)
	return names, err
}

func (f *Fleet) unsortedNames(dir string) ([]string, error) {
	file, err := f.root.OpenFile(dir, readFlags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1) // ReadDir in a Root would stat every entry
}

// namesOrReport is Names for a directory whose loss must block nothing else.
func (f *Fleet) namesOrReport(dir string) []string {
	names, err := f.Names(dir)
	f.reportUnreadable(dir, err, "it must be a directory inside the fleet")
	return names
}

func (f *Fleet) has(path string) bool {
	_, err := f.root.Lstat(path)
	return err == nil
}
