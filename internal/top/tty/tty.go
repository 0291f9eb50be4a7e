// Package tty runs a program in a pseudo-terminal with an emulated screen, for
// tests and the benchmark.
package tty

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"github.com/fleetfs/fleet/internal/pace"
)

// Keys, as a terminal sends them.
const (
	Enter  = "\r"
	Escape = "\x1b[27u" // a bare one would join the key after it
)

// A Terminal is a running program and its screen.
type Terminal struct {
	Cmd *exec.Cmd

	pty    *os.File
	drawn  pace.Cue
	closed chan struct{}
	wait   func() error

	mu     sync.Mutex
	screen *vt.Emulator
	raw    []byte
}

// Start runs a command in a terminal of some size and background.
func Start(cmd *exec.Cmd, width, height int, background color.Color) (*Terminal, error) {
	cmd.Env = slices.Concat([]string{"TERM=xterm-256color", "LANG=C.UTF-8"}, cmd.Env)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	t := &Terminal{Cmd: cmd, pty: file, screen: vt.NewEmulator(width, height), drawn: pace.NewCue(), closed: make(chan struct{}), wait: sync.OnceValue(cmd.Wait)}
	t.screen.SetBackgroundColor(background)
	go func() { // the terminal's answers to queries
		_, _ = io.Copy(file, t.screen)
		_, _ = io.Copy(io.Discard, t.screen)
	}()
	go t.draw()
	return t, nil
}

func (t *Terminal) draw() {
	defer close(t.closed)
	for buffer := make([]byte, 64<<10); ; {
		n, err := t.pty.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.raw = append(t.raw, buffer[:n]...)
		_, _ = t.screen.Write(buffer[:n])
		t.mu.Unlock()
		t.drawn.Give()
	}
}

// Screen returns the text on the screen.
func (t *Terminal) Screen() string { return t.Look((*vt.Emulator).String) }

// Raw returns all that the program has written.
func (t *Terminal) Raw() string { return t.Look(func(*vt.Emulator) string { return string(t.raw) }) }

// Look reads the screen while nothing is drawn on it.
func (t *Terminal) Look(read func(*vt.Emulator) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return read(t.screen)
}

// Await returns as soon as the screen satisfies a condition.
func (t *Terminal) Await(ctx context.Context, holds func(screen string) bool) error {
	for over := false; !holds(t.Screen()); {
		if over {
			return fmt.Errorf("the screen stayed at:\n%s", t.Screen())
		}
		select {
		case <-t.drawn:
		case <-t.closed:
			over = true
		case <-ctx.Done():
			over = true
		}
	}
	return nil
}

// Type presses keys.
func (t *Terminal) Type(keys ...string) { _, _ = t.pty.WriteString(strings.Join(keys, "")) }

// Paste pastes as terminals do, with a carriage return for each line's end.
func (t *Terminal) Paste(text string) {
	t.Type("\x1b[200~", strings.ReplaceAll(text, "\n", "\r"), "\x1b[201~")
}

// Resize changes the window.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(width, height)
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Wait returns once the program has exited, and all its output is on the screen.
func (t *Terminal) Wait() error {
	<-t.closed
	return t.wait()
}

// Close ends the program.
func (t *Terminal) Close() {
	_ = t.Cmd.Process.Kill() // it may have exited
	_ = t.Wait()
	_ = t.pty.Close()
	_ = t.screen.InputPipe().(io.Closer).Close()
}
