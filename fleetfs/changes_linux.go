package fleetfs

import (
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// closeWatcher closes a watcher without holding up the caller, or its exit.
//
// The kernel frees a watch in two steps. If the second, which closing waits
// for, starts before the first has ended, it takes some 15 ms and not 0.1. So
// the watches are removed first, and given a moment.
func closeWatcher(watcher *fsnotify.Watcher) {
	for _, dir := range watcher.WatchList() {
		_ = watcher.Remove(dir) // closing removes it anyway
	}
	moment := syscall.NsecToTimespec(int64(200 * time.Microsecond)) // time.Sleep would round it up to 1 ms
	_ = syscall.Nanosleep(&moment, nil)
	go watcher.Close()
}
