//go:build !linux

package fleetfs

import "os"

// A shortcut needs openat2, so elsewhere the root does all the reading.
type shortcut struct{}

func newShortcut(*os.Root) shortcut              { return shortcut{} }
func (shortcut) close()                          {}
func (shortcut) read(string, int) ([]byte, bool) { return nil, false }
func (shortcut) names(string) ([]string, bool)   { return nil, false }
func (shortcut) lacks(string) bool               { return false }
