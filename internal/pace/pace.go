// Package pace holds the two ways in which a service's loop waits.
package pace

import (
	"context"
	"time"
)

// A Cue wakes a loop. Any number of them count as one, so giving one never blocks.
type Cue chan struct{}

// NewCue returns a cue that has not been given.
func NewCue() Cue { return make(Cue, 1) }

// Give wakes the loop, now or when it next waits.
func (c Cue) Give() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Sleep waits, and returns false if ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
