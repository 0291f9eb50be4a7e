package fleetfs

import (
	"errors"
	"io/fs"
	"os"

	"github.com/fleetfs/fleet/protocol"
)

// SigningDir holds the locks under which signed files are written. A sandbox
// hides it, so that an agent cannot hold up its own stop.
const SigningDir = LocalDir + "/signing"

// WriteFile writes a whole file of the fleet, atomically and durably. The
// caller must be its one writer.
func (f *Fleet) WriteFile(path string, data []byte) error {
	return f.withDesk(SigningDir+"/files", func(w writer, _ []string) error { return w.put(path, data) })
}

// WriteHint is WriteFile without the flushes, for a file that its writer can
// make again.
func (f *Fleet) WriteHint(path string, data []byte) error {
	return f.withDesk(SigningDir+"/hints", func(w writer, _ []string) error { return w.putHint(path, data) })
}

// RemoveFile removes a file that no machine will change again, if it is there.
func (f *Fleet) RemoveFile(path string) error {
	if err := f.root.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// InPlace reports whether the folder that was opened is still the one at its path.
func (f *Fleet) InPlace() bool {
	opened, openedErr := f.root.Stat(".")
	there, err := os.Stat(f.dir)
	return openedErr == nil && err == nil && os.SameFile(opened, there)
}

// OpenFolder opens a synced folder that has no agents, for its files alone.
func OpenFolder(dir string) (*Fleet, error) { return openRoot(dir) }

// Exclusively runs act while no other call of it runs on this machine.
func (f *Fleet) Exclusively(act func() error) error {
	return f.withDesk(SigningDir+"/turn", func(writer, []string) error { return act() })
}

// HasAgent reports whether an agent has a card, readable or not.
func (f *Fleet) HasAgent(name string) bool { return protocol.ValidName(name) && f.has(cardPath(name)) }

// InboxDir returns the absolute path of an agent's inbox.
func (f *Fleet) InboxDir(name string) string { return f.Path(inboxPath(name)) }

// Retire removes the agent's card and, unless it holds unread mail, its inbox. The
// handled mail is packed, so that each look at the fleet has less to list.
func (a *Agent) Retire() error {
	f := a.fleet
	err := a.write(func(w writer) error {
		return errors.Join(a.packOldMail(w, 0), f.RemoveFile(cardPath(a.name)), f.RemoveFile(seenPath(a.name)))
	})
	for _, dir := range []string{donePath(a.name), inboxPath(a.name)} {
		_ = f.root.Remove(dir) // only an empty one goes
	}
	return err
}
