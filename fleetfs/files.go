package fleetfs

import (
	"errors"
	"io/fs"

	"github.com/fleetfs/fleet/internal/durable"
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
	if err := durable.Remove(f.root, path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Exclusively runs act while no other call of it runs on this machine.
func (f *Fleet) Exclusively(act func() error) error {
	return f.withDesk(SigningDir+"/turn", func(writer, []string) error { return act() })
}
