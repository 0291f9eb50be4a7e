//go:build !linux

package fleetfs

import (
	"os"
	"time"
)

// A shortcut needs openat2, so elsewhere the root does all the reading.
type shortcut struct{}

func newShortcut(*os.Root) shortcut              { return shortcut{} }
func (shortcut) close()                          {}
func (shortcut) read(string, int) ([]byte, bool) { return nil, false }
func (shortcut) names(string) ([]string, bool)   { return nil, false }
func (shortcut) isDir(string) bool               { return false }
func (shortcut) rename(string, string) bool      { return false }
func (shortcut) lacks(string) bool               { return false }

func (shortcut) modTime(root *os.Root, path string) (time.Time, error) {
	info, err := root.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (shortcut) file(string) *os.File { return nil }
