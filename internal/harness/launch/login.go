package launch

import (
	"bytes"
	"encoding/json"
	"os"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
)

// A login keeps a tool's private login file in step with the user's. Renewing
// a login voids the old one, so whichever side renews, the other must learn it.
type login struct {
	theirs     string // the user's file
	root, ours string
	// What each file held when they were last in step.
	lastTheirs, lastOurs []byte
	synced               bool
}

func (l *login) follow(done <-chan struct{}) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			_ = l.sync() // the next tick tries again
		case <-done:
			_ = l.sync()
			return
		}
	}
}

func (l *login) sync() error {
	root, err := os.OpenRoot(l.root)
	if err != nil {
		return err
	}
	defer root.Close()
	theirs, _ := os.ReadFile(l.theirs)
	if !l.synced || !bytes.Equal(theirs, l.lastTheirs) && json.Valid(theirs) {
		if err := replace(root, l.ours, theirs); err != nil {
			return err
		}
		l.lastTheirs, l.lastOurs, l.synced = theirs, theirs, true
		return nil
	}
	ours, _, _ := durable.ReadIn(root, l.ours, 1<<20)
	if bytes.Equal(ours, l.lastOurs) {
		return nil
	}
	if merged, changed := renew(theirs, ours, false); changed {
		if err := durable.Replace(l.theirs, merged, 0o600); err != nil {
			return err
		}
		l.lastTheirs = merged
	}
	l.lastOurs = ours
	return nil
}
