package fleetfs

import (
	"errors"
	"io/fs"
	"os"
)

// WriteFile writes a whole file of the fleet, atomically and durably. The
// caller must be its one writer.
func (f *Fleet) WriteFile(path string, data []byte) error {
	return f.withDesk(LocalDir+"/files", func(w writer, _ []string) error { return w.put(path, data) })
}

// WriteHint is WriteFile without the flushes, for a file that its writer can
// make again.
func (f *Fleet) WriteHint(path string, data []byte) error {
	return f.withDesk(LocalDir+"/hints", func(w writer, _ []string) error { return w.putHint(path, data) })
}

// RemoveFile removes a file that no machine will change again, if it is there.
func (f *Fleet) RemoveFile(path string) error {
	if err := f.root.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// InPlace reports whether the folder that was opened is still the one at its path.
func (f *Fleet) InPlace() bool {
	opened, openedErr := f.root.Stat(".")
	there, err := os.Stat(f.dir)
	return openedErr == nil && err == nil && os.SameFile(opened, there)
}

// OpenFolder opens a synced folder that has no agents, for its files alone.
func OpenFolder(dir string) (*Fleet, error) { return openRoot(dir) }
