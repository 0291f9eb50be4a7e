package fleetfs

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

// DefaultPoll is how often Until looks when no file event comes.
const DefaultPoll = 5 * time.Second

// Until calls look at once, after each change in the directories, and at every
// poll, until it returns true or an error, or ctx ends. dirs gives absolute
// paths, and is asked again at each poll.
//
// File events are only hints: some file systems send none, and a queue of them
// can overflow. The poll is what promises that nothing is missed.
func Until(ctx context.Context, poll time.Duration, dirs func() []string, look func(polled bool) (bool, error)) error {
	// A wait that is already over needs no watcher.
	if done, err := look(false); done || err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	var events <-chan fsnotify.Event
	var overflows <-chan error
	watcher, err := fsnotify.NewBufferedWatcher(256)
	if err == nil {
		events, overflows = watcher.Events, watcher.Errors
		defer closeWatcher(watcher)
	}
	if poll <= 0 {
		poll = DefaultPoll
	}
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for arm, polled := true, false; ; {
		if arm && watcher != nil {
			for _, dir := range dirs() {
				_ = watcher.Add(dir) // it may not exist yet
			}
		}
		if done, err := look(polled); done || err != nil {
			return err
		}
		arm, polled = false, false
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			arm, polled = true, true
		case <-overflows:
		case <-events:
			for len(events) > 0 {
				<-events
			}
		}
	}
}
