// Package autostart has the system start the node after a reboot: as a systemd
// user unit, a launchd agent, or an entry in Windows' Startup folder.
package autostart

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// An Entry is a file that a service manager reads, and the commands that tell
// it to.
type Entry struct {
	File    string
	content string

	enable, start, unload, disable [][]string
	linger                         []string // makes it run with no one logged in, where that is allowed
}

// A node is what an Entry starts.
type node struct {
	name      string // of the service
	daemon    string
	userHome  string
	uid       int
	variables []variable
}

type variable struct{ name, value string }

// ForThisMachine returns the entry of this home's node.
func ForThisMachine() (Entry, error) {
	daemon, err := control.Daemon()
	dir, dirErr := home.Dir()
	root, rootErr := home.Root()
	userHome, userErr := os.UserHomeDir()
	if err = cmp.Or(err, dirErr, rootErr, userErr); err != nil {
		return Entry{}, err
	}
	n := node{
		name: "fleet", daemon: daemon.Path, userHome: userHome, uid: os.Getuid(),
		variables: []variable{{"FLEET_HOME", dir}, {"FLEET_ROOT", root}},
	}
	if os.Getenv("FLEET_HOME") != "" {
		n.name += "-" + protocol.DerivedID(dir)[:8] // one user can have several homes
	}
	for _, name := range []string{"FLEET_MACHINE", "PATH"} {
		if value := os.Getenv(name); value != "" {
			n.variables = append(n.variables, variable{name, value})
		}
	}
	switch runtime.GOOS {
	case "darwin":
		return n.launchd(), nil
	case "windows":
		return n.startupFolder(cmp.Or(os.Getenv("APPDATA"), filepath.Join(userHome, "AppData", "Roaming"))), nil
	}
	return n.systemd(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(userHome, ".config"))), nil
}

// Install writes the entry and enables it. It leaves nothing if it fails.
func (e Entry) Install(ctx context.Context, notify func(string)) error {
	if err := os.MkdirAll(filepath.Dir(e.File), 0o755); err != nil {
		return err
	}
	if err := durable.Replace(e.File, []byte(e.content), 0o644); err != nil {
		return err
	}
	if err := run(ctx, e.enable...); err != nil {
		_ = os.Remove(e.File)
		return fmt.Errorf("%w; without a service manager, have something run `fleet up` at boot, such as a crontab's @reboot", err)
	}
	if e.linger != nil && run(ctx, e.linger) != nil {
		notify("the node will run only while you are logged in; to run it from boot: sudo " + strings.Join(e.linger, " "))
	}
	return nil
}

// Supervises reports whether the system keeps the node running, once Start has
// started it.
func (e Entry) Supervises() bool { return e.start != nil }

// Start has the service manager start the node.
func (e Entry) Start(ctx context.Context) error {
	_ = run(ctx, e.unload...) // it may not be loaded
	return run(ctx, e.start...)
}

// Uninstall disables the entry and removes it, and reports whether it was there.
func (e Entry) Uninstall(ctx context.Context) (bool, error) {
	if _, err := os.Stat(e.File); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	_ = run(ctx, e.unload...)
	return true, errors.Join(run(ctx, e.disable...), os.Remove(e.File))
}

func run(ctx context.Context, commands ...[]string) error {
	for _, command := range commands {
		if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("`%s` failed (%w) %s", strings.Join(command, " "), err, bytes.TrimSpace(output))
		}
	}
	return nil
}
