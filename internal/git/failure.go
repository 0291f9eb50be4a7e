package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Run runs git in a directory, with some input and more environment.
func Run(ctx context.Context, dir, input string, env []string, args ...string) (string, error) {
	return command{dir, env, input}.run(ctx, args...)
}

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

// namesARepository finds what a git hook would pass on to a node that it started.
func namesARepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}
