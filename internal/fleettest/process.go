package fleettest

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/fleetfs/fleet/internal/testbin"
)

// Process is a program that runs while the test goes on.
type Process struct {
	Cmd *exec.Cmd

	machine *Machine
	log     string
	exited  chan struct{}
}

// Start starts a program. If the test fails, its output is logged.
func (m *Machine) Start(name string, args ...string) *Process {
	m.t.Helper()
	return m.Background(m.Command(name, args...))
}

// Background is [Machine.Start] for a prepared command.
func (m *Machine) Background(cmd *exec.Cmd) *Process {
	m.t.Helper()
	log, err := os.CreateTemp(m.Env["TMPDIR"], "output")
	check(m.t, err)
	defer func() { check(m.t, log.Close()) }()
	cmd.Stdout, cmd.Stderr = log, log
	// Asked to stop, a coding tool ends the commands that it started.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	check(m.t, cmd.Start())

	p := &Process{Cmd: cmd, machine: m, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	m.t.Cleanup(func() {
		<-p.exited
		if m.t.Failed() {
			m.t.Logf("output of %s:\n%s", filepath.Base(cmd.Path), p.Output())
		}
	})
	return p
}

// Output returns what the program has printed so far, on both streams.
func (p *Process) Output() string { return p.machine.ReadFile(p.log) }

// Running reports whether the program has yet to exit.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Wait waits for the program to exit, and returns its exit code.
func (p *Process) Wait() int {
	p.machine.t.Helper()
	testbin.Eventually(p.machine.t, filepath.Base(p.Cmd.Path)+" exits", func() bool { return !p.Running() })
	return p.Cmd.ProcessState.ExitCode()
}

// Gate holds a tool call open for as long as a test needs.
type Gate struct {
	machine *Machine
	path    string
}

// NewGate makes a closed gate in the machine's project.
func (m *Machine) NewGate() Gate { return Gate{m, filepath.Join(m.Project, newID("gate"))} }

// Command is a shell command that runs until the gate opens.
func (g Gate) Command() string {
	return "touch " + g.path + ".reached; until [ -e " + g.path + " ]; do sleep 0.05; done"
}

// AwaitReached waits until the command is running.
func (g Gate) AwaitReached() {
	g.machine.t.Helper()
	testbin.Eventually(g.machine.t, "a command reaches the gate", func() bool {
		_, err := os.Stat(g.path + ".reached")
		return err == nil
	})
}

// Open lets the command end.
func (g Gate) Open() { g.machine.WriteFile(g.path, "") }
