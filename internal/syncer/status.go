package syncer

import (
	"fmt"
	"strings"
)

// Online reports whether a device is connected, and has accepted this one.
func (e *Engine) Online(device string) bool {
	link := e.linkTo(device)
	return link != nil && link.Statistics().InBytesTotal > 0
}

// Refuses reports whether a device is reached, and keeps turning this one away.
func (e *Engine) Refuses(device string) bool {
	s := e.running.Load()
	if s == nil || e.Online(device) {
		return false
	}
	count, _ := s.refusals.Load(deviceID(device))
	inARow, _ := count.(int)
	return inARow >= 3 // fewer are usual while a new machine is being introduced
}

// Traffic returns the bytes exchanged with a device since it connected.
func (e *Engine) Traffic(device string) int64 {
	link := e.linkTo(device)
	if link == nil {
		return 0
	}
	return link.Statistics().InBytesTotal + link.Statistics().OutBytesTotal
}

// Trouble returns what keeps a folder, or some of its files, from syncing.
func (e *Engine) Trouble(folder string) error {
	s := e.running.Load()
	if s == nil {
		return nil
	}
	if stored, ok := s.broken.Load(folder); ok {
		err, _ := stored.(error)
		return err
	}
	if _, _, err := s.model.State(folder); err != nil {
		return err
	}
	failures, _ := s.model.FolderErrors(folder)
	for _, failure := range failures {
		// These pass when a peer returns, or with the next round.
		if !strings.Contains(failure.Err, "no connected device") && !strings.Contains(failure.Err, "pull: ") {
			return fmt.Errorf("%s: %s", failure.Path, failure.Err)
		}
	}
	return nil
}
