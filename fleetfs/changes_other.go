//go:build !linux

package fleetfs

import "github.com/fsnotify/fsnotify"

// closeWatcher closes a watcher without holding up the caller.
func closeWatcher(watcher *fsnotify.Watcher) { go watcher.Close() }
