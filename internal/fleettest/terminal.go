package fleettest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/fleetfs/fleet/internal/testbin"
)

// Terminal is a program on a screen, under a tmux server of its own.
type Terminal struct {
	machine *Machine
	tmux    string
	socket  string
	pid     int
}

// Terminal starts a program in a terminal. If the test fails, the screen is logged.
func (m *Machine) Terminal(name string, args ...string) *Terminal {
	m.t.Helper()
	term := &Terminal{machine: m, tmux: testbin.Need(m.t, "tmux"), socket: filepath.Join(m.Env["TMPDIR"], newID("tty")[:12])}
	start := []string{"start-server", ";", "set", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "160", "-y", "60", "-c", m.Project, "env"}
	var err error
	term.pid, err = strconv.Atoi(strings.TrimSpace(term.run(append(start, m.Command(name, args...).Args...)...)))
	check(m.t, err)
	m.t.Cleanup(func() {
		if m.t.Failed() {
			m.t.Logf("screen of %s:\n%s", name, strings.TrimSpace(term.Screen()))
		}
		term.Signal(syscall.SIGKILL)
		term.run("kill-server")
	})
	return term
}

func (term *Terminal) run(args ...string) string {
	term.machine.t.Helper()
	// It takes no context, as it also runs in clean-up, when the test's context has ended.
	cmd := exec.Command(term.tmux, append([]string{"-S", term.socket, "-f", os.DevNull}, args...)...)
	cmd.Env = term.machine.Environ()
	output, err := cmd.CombinedOutput()
	if err != nil {
		term.machine.t.Fatalf("tmux %s: %v: %s", args[0], err, output)
	}
	return string(output)
}

// Screen returns the text on the screen.
func (term *Terminal) Screen() string { return term.run("capture-pane", "-p", "-J") }

// Await waits until the screen shows text.
func (term *Terminal) Await(text string) {
	term.machine.t.Helper()
	testbin.Eventually(term.machine.t, strconv.Quote(text)+" is on the screen", func() bool { return strings.Contains(term.Screen(), text) })
}

// AwaitGone waits until the screen no longer shows text.
func (term *Terminal) AwaitGone(text string) {
	term.machine.t.Helper()
	testbin.Eventually(term.machine.t, strconv.Quote(text)+" is off the screen", func() bool { return !strings.Contains(term.Screen(), text) })
}

// Confirm takes the first choice of a dialog.
func (term *Terminal) Confirm(question string) { term.answer(question, "Enter") }

// Dismiss cancels a dialog.
func (term *Terminal) Dismiss(question string) { term.answer(question, "Escape") }

// answer tries each second, as a dialog ignores keys when it has just opened.
func (term *Terminal) answer(question, key string) {
	term.machine.t.Helper()
	term.Await(question)
	var pressed time.Time
	testbin.Eventually(term.machine.t, "the dialog closes", func() bool {
		if !strings.Contains(term.Screen(), question) {
			return true
		}
		if time.Since(pressed) > time.Second {
			term.Press(key)
			pressed = time.Now()
		}
		return false
	})
}

// Type types one short line without sending it.
func (term *Terminal) Type(text string) {
	term.machine.t.Helper()
	shown := strings.Count(term.Screen(), text)
	term.run("set-buffer", "--", text, ";", "paste-buffer", "-p")
	testbin.Eventually(term.machine.t, "the typing shows", func() bool { return strings.Count(term.Screen(), text) > shown })
}

// Press presses a key, by its name in tmux: Enter, Escape, C-c.
func (term *Terminal) Press(key string) { term.run("send-keys", key) }

// Submit types one short line and sends it.
func (term *Terminal) Submit(text string) {
	term.machine.t.Helper()
	term.Type(text)
	term.Press("Enter")
}

// Running reports whether the program has yet to exit.
func (term *Terminal) Running() bool {
	return strings.TrimSpace(term.run("display-message", "-p", "#{pane_dead}")) == "0"
}

// Signal signals the program, if it still runs, and waits until it has exited.
func (term *Terminal) Signal(signal os.Signal) {
	term.machine.t.Helper()
	if process, err := os.FindProcess(term.pid); err == nil && term.Running() {
		_ = process.Signal(signal)
	}
	testbin.Eventually(term.machine.t, "the terminal's program exits", func() bool { return !term.Running() })
}
