package git

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
)

func repositoryWithACommit(t *testing.T) command {
	c := command{dir: t.TempDir(), env: ConfigureOnly("user.name", "a", "user.email", "a@example.com")}
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "--message=First"}} {
		_, err := c.run(t.Context(), args...)
		require.NoError(t, err)
	}
	return c
}

func TestALockThatAKilledGitLeftStopsNoRef(t *testing.T) {
	defer func(was time.Duration) { lockPatience = was }(lockPatience)
	lockPatience = 100 * time.Millisecond
	c := repositoryWithACommit(t)
	for _, lock := range []string{"refs/heads/work.lock", "index.lock"} {
		require.NoError(t, os.WriteFile(filepath.Join(c.dir, ".git", lock), nil, 0o600))
	}
	_, err := c.run(t.Context(), "fetch", ".", "HEAD:refs/heads/work")
	require.NoError(t, err)
	_, err = c.run(t.Context(), "read-tree", "HEAD")
	require.ErrorContains(t, err, "index.lock")
}

func TestACancelledGitLeavesNoLock(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be asked to stop")
	}
	c := repositoryWithACommit(t)
	hooks, lock := t.TempDir(), filepath.Join(c.dir, ".git", "refs", "heads", "work.lock")
	hook := "#!/bin/sh\nexec 2>&-; test $1 = prepared || exit 0; touch held; while test -e " + lock + "; do sleep 0.05; done\n"
	require.NoError(t, os.WriteFile(filepath.Join(hooks, "reference-transaction"), []byte(hook), 0o700))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := c.run(ctx, "-c", "core.hooksPath="+hooks, "branch", "work")
		ended <- err
	}()
	testbin.Eventually(t, "git holds the lock", func() bool { return testbin.Exists(filepath.Join(c.dir, "held")) })
	cancel()
	require.Error(t, <-ended)
	require.NoFileExists(t, lock)
}

func TestAGitThatIsCutShortSaysNothingOfTheBase(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Origin{Dir: t.TempDir(), Remote: "origin", Base: "main"}.BaseCommit(ctx)
	require.ErrorIs(t, err, context.Canceled)
}
