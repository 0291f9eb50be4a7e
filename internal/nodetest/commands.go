package nodetest

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/fleetfs/fleet/internal/testbin"
)

// Fleet runs a command that must succeed, and returns its standard output.
func (m Machine) Fleet(args ...string) string {
	m.t.Helper()
	output, err := m.Run(args...)
	m.Must(err)
	return output
}

// Refuses runs a command that must fail, saying something.
func (m Machine) Refuses(saying string, args ...string) {
	m.t.Helper()
	if output, err := m.Run(args...); err == nil || !strings.Contains(err.Error(), saying) {
		m.t.Fatalf("fleet %s on %s: want a failure that says %q; got %v and output %q", args[0], m.Name, saying, err, output)
	}
}

// AwaitOutput runs a command until it prints some text.
func (m Machine) AwaitOutput(text string, args ...string) {
	m.t.Helper()
	testbin.Eventually(m.t, "fleet "+strings.Join(args, " ")+" on "+m.Name+" prints "+text, func() bool {
		output, _ := m.Run(args...)
		return strings.Contains(output, text)
	})
}

// Get runs a command with --json on a Machine, or on a rig that embeds one.
func Get[T any](on interface{ machine() Machine }, args ...string) (result T) {
	m := on.machine()
	m.t.Helper()
	m.Must(m.JSON(&result, args...))
	return result
}

func (m Machine) machine() Machine { return m }

// Pipe runs a command with some input, and returns all that it printed and its
// exit code.
func (m Machine) Pipe(input string, args ...string) (output string, code int) {
	m.t.Helper()
	cmd := m.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	printed, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		m.Must(err)
	}
	return string(printed), cmd.ProcessState.ExitCode()
}

// MustPipe is Pipe for a command that must succeed.
func (m Machine) MustPipe(input string, args ...string) string {
	m.t.Helper()
	output, code := m.Pipe(input, args...)
	if code != 0 {
		m.t.Fatalf("fleet %s on %s: exit %d: %s", strings.Join(args, " "), m.Name, code, output)
	}
	return output
}

// Shell runs a script that must succeed in the user's directory, and returns
// all that it printed.
func (m Machine) Shell(script string) string {
	m.t.Helper()
	return m.ShellIn(m.Dir, script)
}

// ShellIn is Shell in another directory.
func (m Machine) ShellIn(dir, script string) string {
	m.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = dir, m.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// Says stops the test unless a text holds some parts, in their order.
func (m Machine) Says(text string, parts ...string) {
	m.t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			m.t.Fatalf("want %q, in order; %q is missing from:\n%s", parts, part, text)
		}
	}
}

// Counts stops the test unless a text holds a part so many times.
func (m Machine) Counts(text, part string, want int) {
	m.t.Helper()
	if got := strings.Count(text, part); got != want {
		m.t.Fatalf("want %q %d times, not %d, in:\n%s", part, want, got, text)
	}
}
