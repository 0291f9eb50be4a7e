// Package treewatch turns the file events of a directory tree into batches of
// exact paths to scan.
package treewatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	defaultPoll = 5 * time.Second
	eventBuffer = 1024
)

// A Scanner is told what changed. Paths are relative to the tree, and "." is
// all of it.
type Scanner interface {
	// Scan looks at paths that may have changed. It is called again if it fails.
	Scan(paths []string) error
	// Notice hears of an event at once, and reports whether the scanner caused
	// it. Such a path is scanned later, out of the way of real changes.
	Notice(path string, gone bool) (own bool)
}

// A Watcher watches one tree.
type Watcher struct {
	dir     string
	scanner Scanner
	poll    time.Duration
	notify  *fsnotify.Watcher // nil where the system has no events to give
	dirs    map[string]*directory
	queue   queue
	budget  *budget
	costs   map[string]int64 // of each watch, where there is a budget
}

// Arm starts to collect the events under dir. Scan the whole tree after this
// call, and nothing is missed.
func Arm(dir string, scanner Scanner) *Watcher { return armWithin(systemBudget, dir, scanner) }

func armWithin(b *budget, dir string, scanner Scanner) *Watcher {
	w := &Watcher{dir: dir, scanner: scanner, poll: defaultPoll, dirs: map[string]*directory{}, queue: newQueue(), budget: b, costs: map[string]int64{}}
	w.notify, _ = fsnotify.NewBufferedWatcher(eventBuffer) // without it, the poll finds the changes
	w.arm(".")
	return w
}

// Run reports changes until ctx ends, and then releases the watcher.
func (w *Watcher) Run(ctx context.Context) {
	var events <-chan fsnotify.Event
	var failures <-chan error
	if w.notify != nil {
		defer w.close()
		events, failures = w.notify.Events, w.notify.Errors
	}
	poll, due := time.NewTimer(w.poll), time.NewTimer(w.poll)
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			w.handle(event)
		case <-failures: // events were dropped
			w.arm(".")
			w.queue.add(".", removed, time.Now())
		case <-poll.C:
			w.drain(events)
			poll.Reset(w.findSilentChanges())
		case <-due.C:
		}
		w.drain(events)
		if paths := w.queue.take(time.Now()); len(paths) > 0 && w.scanner.Scan(paths) != nil {
			w.queue.retry(paths, time.Now())
		}
		due.Stop()
		if next, ok := w.queue.next(); ok {
			due.Reset(time.Until(next))
		}
	}
}

func (w *Watcher) drain(events <-chan fsnotify.Event) {
	for range len(events) {
		w.handle(<-events)
	}
}

func (w *Watcher) handle(event fsnotify.Event) {
	path, err := filepath.Rel(w.dir, event.Name)
	if err != nil || path == "." {
		return
	}
	if parent := w.dirs[filepath.Dir(path)]; parent != nil {
		parent.heard = true
	}
	if event.Op == fsnotify.Chmod || neverSynced(filepath.Base(path)) {
		return
	}
	w.queue.add(path, w.classify(path, event.Op), time.Now())
}

func (w *Watcher) classify(path string, op fsnotify.Op) change {
	if op.Has(fsnotify.Remove | fsnotify.Rename) {
		w.scanner.Notice(path, true)
		w.forget(path)
		if op.Has(fsnotify.Remove) {
			return removed
		}
		return minor
	}
	info, err := os.Lstat(filepath.Join(w.dir, path))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return minor
	case err == nil && info.IsDir() && !op.Has(fsnotify.Create):
		return none // Windows says that a directory was written when a file in it was
	case err == nil && info.IsDir():
		w.arm(path)
		return complete
	case op.Has(fsnotify.Create) && w.scanner.Notice(path, false):
		return minor
	case op.Has(fsnotify.Write) || err == nil && info.Size() == 0:
		return growing
	}
	return complete
}
