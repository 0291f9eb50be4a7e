package fleettest

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"time"
)

// Command prepares a program from the machine's PATH, in its project. The
// program is killed when the test ends.
func (m *Machine) Command(name string, args ...string) *exec.Cmd {
	m.t.Helper()
	for _, dir := range filepath.SplitList(m.Env["PATH"]) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			name = path
			break
		}
	}
	if !filepath.IsAbs(name) {
		m.t.Fatalf("%s is not on the machine's PATH", name)
	}
	cmd := exec.CommandContext(m.t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.Project, m.Environ(), time.Second
	return cmd
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Finish runs a prepared command to its end, whatever its exit code.
func (m *Machine) Finish(cmd *exec.Cmd) Result {
	m.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		check(m.t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a program that must succeed, and returns its output.
func (m *Machine) Run(name string, args ...string) string {
	m.t.Helper()
	return m.succeed(m.Command(name, args...))
}

func (m *Machine) succeed(cmd *exec.Cmd) string {
	m.t.Helper()
	result := m.Finish(cmd)
	if result.Exit != 0 {
		m.t.Fatalf("%s: exit %d\n%s%s", cmd, result.Exit, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Fleet runs a fleet command that must succeed, and returns its output.
func (m *Machine) Fleet(args ...string) string {
	m.t.Helper()
	return m.Run("fleet", args...)
}
