// Package stage gives a chaos run machines to harm. Each has a disk, a network,
// and a clock of its own, and all of them lie in namespaces that end with the run.
package stage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fleetfs/fleet/internal/scratch"
)

const diskSize = 2 << 30 // of memory, and only as it is used

// A Machine is a [scratch.Machine] that reaches others only over [Link]s.
type Machine struct {
	*scratch.Machine
	Address string // where its node listens, and where the others' links to it do
	network network
	clock   string
}

// NewMachine makes the machine with a number, under dir.
func NewMachine(binDir, dir, name string, number int) (*Machine, error) {
	if err := MountDisk(filepath.Join(dir, name)); err != nil {
		return nil, err
	}
	inner, err := scratch.New(binDir, dir, name)
	if err != nil {
		return nil, err
	}
	m := &Machine{Machine: inner, Address: fmt.Sprintf("127.0.0.%d:22700", 10+number), clock: filepath.Join(dir, name+".clock")}
	m.Env = append(m.Env, "CHAOS_CLOCK="+m.clock)
	m.network, err = newNetwork()
	return m, cmp.Or(err, m.SetClock(0))
}

// MountDisk makes a directory that is a file system of its own.
func MountDisk(dir string) error {
	return cmp.Or(os.MkdirAll(dir, 0o755), mountDisk(dir, diskSize))
}

// inside opens sockets and starts processes in the machine's network.
func (m *Machine) inside(do func() error) error {
	result := make(chan error)
	m.network <- func() { result <- do() }
	return <-result
}

// Start starts any command on the machine.
func (m *Machine) Start(cmd *exec.Cmd) error {
	cmd.Env, cmd.Dir = m.Env, cmp.Or(cmd.Dir, m.Dir)
	return m.inside(cmd.Start)
}

// A Refusal is what a command said as it failed, if it lived to say anything.
type Refusal string

func (r Refusal) Error() string { return cmp.Or(string(r), "killed") }

// Run runs `fleet`, and returns its standard output.
func (m *Machine) Run(args ...string) (string, error) {
	var output, complaint bytes.Buffer
	cmd := m.Command(args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &complaint, time.Second
	if err := m.Start(cmd); err != nil {
		return "", err
	}
	if err := cmd.Wait(); err != nil && !cmd.ProcessState.Success() {
		if !cmd.ProcessState.Exited() {
			complaint.Reset()
		}
		return output.String(), Refusal(strings.TrimSpace(complaint.String()))
	}
	return output.String(), nil
}

// FillDisk leaves no room on the disk. What is deleted can be used again.
func (m *Machine) FillDisk() error {
	used, err := usedSpace(m.Dir)
	for err == nil {
		if err = resizeDisk(m.Dir, used); !errors.Is(err, syscall.EINVAL) {
			break
		}
		used, err = usedSpace(m.Dir) // it grew meanwhile
	}
	return err
}

// FreeDisk makes room again.
func (m *Machine) FreeDisk() error { return resizeDisk(m.Dir, diskSize) }
