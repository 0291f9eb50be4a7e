// Package control is how `fleet` reaches this machine's node: it starts and
// stops it, calls it over a socket in the home, and reads the status that it
// keeps there. It links nothing heavy.
package control

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// Home is a machine's home directory, as its node uses it.
type Home string

// FindHome returns this machine's home.
func FindHome() (Home, error) {
	dir, err := home.Dir()
	return Home(dir), err
}

// NodeStatus is what this machine's node last said. With no home, there is no node.
func NodeStatus() Status {
	h, err := FindHome()
	if err != nil {
		return Status{}
	}
	return h.ReadStatus()
}

// Path returns a path in the home.
func (h Home) Path(parts ...string) string { return filepath.Join(string(h), filepath.Join(parts...)) }

// LockFile is locked for as long as the node runs.
func (h Home) LockFile() string { return h.Path("node", "lock") }

// LogFile holds the node's log, one JSON object on each line.
func (h Home) LogFile() string { return h.Path("logs", "fleetd.log") }

// Prepare makes the directories that the node needs.
func (h Home) Prepare() error {
	for _, dir := range []string{h.Path("node", "held"), h.Path("logs")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return os.Chmod(h.Path("node"), 0o700) // a directory; whoever reaches the socket controls the node
}

// Running reports whether the node is running, even from a sandbox.
func (h Home) Running() bool { return durable.IsLocked(h.LockFile()) }

// socket returns the socket's path: in the home if that is short enough for
// one, else in a private temporary directory.
func (h Home) socket() (string, error) {
	const longest = 100
	resolved, err := filepath.EvalSymlinks(string(h))
	if err != nil {
		return "", err
	}
	if path := Home(resolved).Path("node", "socket"); len(path) <= longest {
		return path, nil
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(os.TempDir(), "fleet-"+protocol.DerivedID(resolved)), nil
	}
	dir := "/tmp/fleet-" + strconv.Itoa(os.Getuid()) // not $TMPDIR, which differs between shells
	_ = os.Mkdir(dir, 0o700)
	if info, err := os.Lstat(dir); err != nil || info.Mode() != os.ModeDir|0o700 || !ownedByUser(info) {
		return "", fmt.Errorf("the path of %s is too long for a socket, and %s is not private: set $FLEET_HOME to a shorter one", h, dir)
	}
	return filepath.Join(dir, protocol.DerivedID(resolved)), nil
}
