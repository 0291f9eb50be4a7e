//go:build !linux

package fleetfs

import "github.com/fsnotify/fsnotify"

// retire closes a watcher without holding up the caller.
func retire(watcher *fsnotify.Watcher) { go watcher.Close() }
