package confine

import (
	"fmt"
	"sync"
	"time"
)

var lastCheck struct {
	sync.Mutex
	at  time.Time
	err error
}

// Check returns nil if this machine can confine, and else the way forward. It
// starts a process to find out.
func Check() error { return checkUnless(func() bool { return false }) }

// Available is Check from memory. It remembers a failure for a minute.
func Available() error {
	return checkUnless(func() bool {
		return !lastCheck.at.IsZero() && (lastCheck.err == nil || time.Since(lastCheck.at) <= time.Minute)
	})
}

func checkUnless(known func() bool) error {
	lastCheck.Lock()
	defer lastCheck.Unlock()
	if !known() {
		lastCheck.at, lastCheck.err = time.Now(), check()
	}
	if lastCheck.err != nil {
		return fmt.Errorf("this machine cannot confine agents: %w", lastCheck.err)
	}
	return nil
}
