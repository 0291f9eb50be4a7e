// Package scratch runs the built binaries as a machine of their own, with a
// home and a root in a directory, for tests, the benchmark and the demo.
package scratch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/control"
)

// A Machine has an environment that is built from nothing.
type Machine struct {
	Name string
	Dir  string // its user's own directory
	Home control.Home
	Root string
	Env  []string // may be added to before its node starts
	// Wrap is put before each command, such as `ip netns exec NAME`.
	Wrap []string

	fleet string
}

// New describes a machine under dir, which runs the binaries in binDir.
func New(binDir, dir, name string) (*Machine, error) {
	binDir, err := filepath.Abs(binDir)
	m := &Machine{Name: name, Dir: filepath.Join(dir, name), fleet: filepath.Join(binDir, "fleet")}
	m.Home, m.Root = control.Home(filepath.Join(m.Dir, "home")), filepath.Join(m.Dir, "fleet")
	decoys := filepath.Join(m.Dir, ".decoys")
	m.Env = []string{
		"HOME=" + m.Dir, "USERPROFILE=" + m.Dir, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"PATH=" + strings.Join([]string{binDir, decoys, os.Getenv("PATH")}, string(filepath.ListSeparator)),
		"FLEET_HOME=" + string(m.Home), "FLEET_ROOT=" + m.Root, "FLEET_MACHINE=" + name,
	}
	if err != nil {
		return nil, err
	}
	return m, HideCodingTools(decoys)
}

// Command returns a `fleet` command on this machine.
func (m *Machine) Command(args ...string) *exec.Cmd {
	words := slices.Concat(m.Wrap, []string{m.fleet}, args)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.Dir = m.Env, m.Dir
	return cmd
}

// Run runs `fleet` and returns its standard output. The error holds its
// standard error.
func (m *Machine) Run(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := m.Command(args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: fleet %.200s: %w: %s", m.Name, strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), err
}

// JSON runs `fleet` with --json, and decodes its result.
func (m *Machine) JSON(result any, args ...string) error {
	output, err := m.Run(append(slices.Clone(args), "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(output), result)
}

// Up starts the node on a loopback port, which it keeps across restarts.
func (m *Machine) Up() error {
	_, err := m.Run("up", "--listen", "127.0.0.1:0")
	return err
}

// Down stops the node.
func (m *Machine) Down() error {
	_, err := m.Run("down")
	return err
}

// Invite pairs another machine with this one. Both nodes must be up.
func (m *Machine) Invite(other *Machine) error {
	code, err := m.Run("invite")
	if err == nil {
		_, err = other.Run("pair", code, "--timeout", "90")
	}
	return err
}

// Path returns a path under the root, given with slashes.
func (m *Machine) Path(path string) string { return filepath.Join(m.Root, filepath.FromSlash(path)) }
