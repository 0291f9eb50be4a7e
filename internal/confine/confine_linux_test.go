package confine_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/fleetfs/fleet/internal/confine"
)

func TestASocketWithoutAPathDoesNotAnswer(t *testing.T) {
	r := newRig(t)
	if version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 || version < 6 {
		t.Skip("this needs the Landlock of Linux 6.12")
	}
	r.listen("@" + r.user)
	r.refuses("$SELF dial @" + r.user)
}

func TestAConfinedTreeDiesWithItsStarter(t *testing.T) {
	if user := os.Getenv("STARTER_USER"); user != "" {
		cmd := exec.Command("sh", "-c", `env -i setsid sh -c 'trap "" TERM HUP; echo; exec sleep 600' & wait`)
		cmd.Stdout, cmd.Env = os.Stdout, []string{"HOME=" + user, "PATH=/usr/bin:/bin"}
		policy := confine.Policy{Home: filepath.Join(user, "share"), Dir: user, Temp: user}
		require.NoError(t, policy.Run(t.Context(), cmd, ""))
		return
	}
	r := newRig(t)
	output, theirs, err := os.Pipe()
	require.NoError(t, err)
	starter := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	starter.Stdout, starter.Env = theirs, append(os.Environ(), "STARTER_USER="+r.user)
	require.NoError(t, starter.Start())
	require.NoError(t, theirs.Close())
	_, err = output.Read(make([]byte, 1))
	require.NoError(t, err)
	require.NoError(t, starter.Process.Kill())
	require.Error(t, starter.Wait())
	rest, err := io.ReadAll(output) // ends only when every holder of the pipe has
	require.NoError(t, err)
	require.Empty(t, string(rest))
}

func TestAMachineThatCannotConfineSaysWhy(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	require.ErrorContains(t, confine.Check(), "apt install bubblewrap")
	policy := confine.Policy{Home: dir, Dir: dir, Temp: dir}
	require.ErrorContains(t, policy.Run(t.Context(), exec.Command("/bin/sh"), ""), "apt install bubblewrap")

	require.NoError(t, os.WriteFile(filepath.Join(dir, "bwrap"), []byte("#!/bin/sh\necho no uid map; exit 1"), 0o700))
	require.ErrorContains(t, confine.Check(), `bubblewrap says "no uid map": allow it user namespaces`)
}
