package fleetfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/fleetfs/fleet/protocol"
)

// readFlags keep a named pipe from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// ReadFile returns a regular file of the fleet, given its slash-separated path.
func (f *Fleet) ReadFile(path string, limit int) ([]byte, error) {
	if data, ok := f.quick.read(path, limit); ok {
		return data, nil
	}
	return readFile(f.root, path, limit)
}

func (f *Fleet) openFile(path string, limit int) (*os.File, int64, error) {
	if file := f.quick.file(path); file != nil {
		return regular(file, limit)
	}
	return openFile(f.root, path, limit)
}

func openFile(root *os.Root, path string, limit int) (*os.File, int64, error) {
	file, err := root.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, 0, err
	}
	return regular(file, limit)
}

// regular closes a file that it refuses.
func regular(file *os.File, limit int) (*os.File, int64, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > int64(limit):
		err = fmt.Errorf("it is over the limit of %s", protocol.Size(limit))
	default:
		return file, info.Size(), nil
	}
	return nil, 0, errors.Join(file.Close(), err)
}

func readFile(root *os.Root, path string, limit int) ([]byte, error) {
	file, size, err := openFile(root, path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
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
