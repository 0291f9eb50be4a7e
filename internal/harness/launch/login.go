package launch

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"syscall"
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
	ours := readUntrusted(root, l.ours)
	if bytes.Equal(ours, l.lastOurs) {
		return nil
	}
	if merged, changed := renew(theirs, ours); changed {
		if err := durable.Replace(l.theirs, merged, 0o600); err != nil {
			return err
		}
		l.lastTheirs = merged
	}
	l.lastOurs = ours
	return nil
}

func readUntrusted(root *os.Root, name string) []byte {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	return content
}

var renewable = regexp.MustCompile(`(?i)^((access|refresh|id)(_?token)?|.*expires(_?at)?|last_refresh)$`)

// renew takes the new tokens and their dates into the user's login. The agent
// can write the private file, so nothing else in it is believed.
func renew(theirs, ours json.RawMessage) (merged json.RawMessage, changed bool) {
	var old, fresh map[string]json.RawMessage
	if json.Unmarshal(theirs, &old) != nil || json.Unmarshal(ours, &fresh) != nil {
		return theirs, false
	}
	for key, value := range old {
		if inner, ok := renew(value, fresh[key]); ok {
			old[key], changed = inner, true
		} else if renewable.MatchString(key) && isValue(fresh[key]) && !bytes.Equal(value, fresh[key]) {
			old[key], changed = fresh[key], true
		}
	}
	merged, err := json.Marshal(old)
	return merged, changed && err == nil
}

// isValue reports a string or number that is not empty or zero.
func isValue(value json.RawMessage) bool {
	return len(value) > 2 && (value[0] == '"' || '1' <= value[0] && value[0] <= '9')
}
