package git

import (
	"errors"
	"fmt"
	"os/exec"
)

// A Failure is a git command that did not succeed.
type Failure struct {
	command        string
	err            error
	Stdout, Stderr string
}

func (f *Failure) Error() string { return fmt.Sprintf("git %s: %v: %s", f.command, f.err, f.Stderr) }
func (f *Failure) Unwrap() error { return f.err }

// SaidNo reports whether git ended with 1, which is how many commands say no.
func SaidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
