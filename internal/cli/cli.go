// Package cli is the `fleet` command: flags in, one call to package ops, text
// or JSON out.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// An app is one run of the command.
type app struct {
	ops.Session
	stdin  io.Reader
	out    *bufio.Writer
	stderr io.Writer
	json   bool
	piped  []string // the lines of input that are yet to answer a prompt

	notifying sync.Mutex
}

// An exitCode ends the run without a message, which has been given already.
type exitCode int

const (
	exitFailure exitCode = 1
	exitTimeout exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Run runs the command and returns its exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, out: bufio.NewWriterSize(stdout, 32<<10), stderr: stderr}
	a.Notify = a.note
	defer a.Close()
	if len(args) == 1 && args[0] == "hook" { // it follows every tool call, and has no flags to parse
		a.hook()
		return 0
	}
	a.Conversation = conversation.OfShell()

	root := a.root(args)
	root.SetArgs(args)
	root.SetOut(a.out)
	root.SetErr(stderr)
	err := root.ExecuteContext(context.Background())
	if flushErr := a.out.Flush(); err == nil {
		err = flushErr
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.DeadlineExceeded):
		return int(exitTimeout)
	case errors.Is(err, context.Canceled):
		a.note("interrupted")
	case conversation.Supervised() && (errors.Is(err, syscall.EROFS) || errors.Is(err, fs.ErrPermission)):
		a.note("a supervised agent's shell can only read the fleet: use your fleet tool of the same name (" + err.Error() + ")")
	default:
		a.note(err.Error())
	}
	return int(exitFailure)
}

// note writes one line to stderr.
func (a *app) note(text string) {
	a.notifying.Lock()
	defer a.notifying.Unlock()
	view.Printf(a.stderr, "fleet: %s\n", view.Line(text))
}

// show returns a function that takes what a verb returns, and prints its result
// as JSON or with text.
func show[Result any](a *app, text func(io.Writer, Result)) func(Result, error) error {
	return func(result Result, err error) error {
		if err != nil {
			return err
		}
		if !a.json {
			text(a.out, result)
		} else if err := view.JSON(a.out, result); err != nil {
			return err
		}
		if err := a.out.Flush(); err != nil {
			return err
		}
		a.ConfirmShown()
		return nil
	}
}

// arguments checks how many a command was given, and shows its usage if that
// is wrong. A most of -1 is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := cmd.Parent().CommandPath() + " " + cmd.Use
		if len(args) < least {
			return fmt.Errorf("an argument is missing; usage: %s", usage)
		}
		if most >= 0 && len(args) > most {
			return fmt.Errorf("unexpected argument %.60q (quote text that has spaces); usage: %s", args[most], usage)
		}
		return nil
	}
}

// become leaves the rest of the run to a command of fleetd.
func become(args ...string) error {
	daemon, err := control.Daemon(args...)
	if err != nil {
		return err
	}
	return control.Become(daemon)
}
