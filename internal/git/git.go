// Package git runs the user's git.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Run runs git in a directory, with some input and more environment.
func Run(ctx context.Context, dir, input string, env []string, args ...string) (string, error) {
	return command{dir, env, input}.run(ctx, args...)
}

// run returns a git command's output, without its last newline.
func run(ctx context.Context, dir string, args ...string) (string, error) {
	return command{dir: dir}.run(ctx, args...)
}

// A command says where and how git runs.
type command struct {
	dir   string
	env   []string
	input string
}

func (c command) prepare(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.WaitDelay = c.dir, time.Second
	// Killed outright, as it is if this fails or is ignored, git would leave its locks.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if c.input != "" {
		cmd.Stdin = strings.NewReader(c.input)
	}
	// Messages are matched in English, and looking must not lock the user's index.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isInherited), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	cmd.Env = append(cmd.Env, c.env...)
	return cmd
}

func (c command) run(ctx context.Context, args ...string) (string, error) {
	const mostLocks = 3
	for tries := 0; ; tries++ {
		output, err := c.once(ctx, args...)
		if failed, ok := errors.AsType[*Failure](err); !ok || tries == mostLocks || !c.outwaitLock(ctx, failed.Stderr) {
			return output, err
		}
	}
}

func (c command) once(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := c.prepare(ctx, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // a shared ssh connection outlives git
		return "", &Failure{verb(args), err, string(output), WithoutCredentialsIn(strings.TrimSpace(stderr.String()))}
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

func lines(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
}

func verb(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// inherited is what a git hook or alias would pass on to a node that it started:
// that command's repository, its -c options, which outrank ours, and its dates.
// The last few change what any command's arguments and output mean.
const inherited = `GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX GIT_INTERNAL_SUPER_PREFIX
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_NAMESPACE GIT_SHALLOW_FILE GIT_GRAFT_FILE
	GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_AUTHOR_DATE GIT_COMMITTER_DATE
	GIT_DIFF_OPTS GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS`

func isInherited(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "GIT_") && slices.Contains(strings.Fields(inherited), name)
}
