package confine_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/fleettest"
)

// TestMain doubles as a program that connects to a socket.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "dial" {
		if _, err := net.Dial("unix", os.Args[2]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// A rig is a scratch user, with a home that holds one task.
type rig struct {
	*testing.T
	user   string
	env    []string
	policy confine.Policy
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	fleettest.NeedSandbox(t)
	user, err := os.MkdirTemp("", "cf") // short enough for a socket
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(user) })
	self, err := os.Executable()
	require.NoError(t, err)
	r := &rig{T: t, user: user, env: []string{"HOME=" + user, "PATH=" + filepath.Dir(self) + ":/usr/bin:/bin", "SELF=" + filepath.Base(self)}}
	r.policy = confine.Policy{Home: r.path("share/fleet"), Dir: r.path("share/fleet/work/mine"), Temp: r.path("share/fleet/temp"), Cache: r.path("share/fleet/cache")}
	r.write("share/fleet/work/mine/file", "mine")
	r.write(".gitconfig", "[user]\n\tname = A\n\temail = a@example.com\n")
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.user, name) }

func (r *rig) write(name, content string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	require.NoError(r, os.WriteFile(r.path(name), []byte(content), 0o600))
}

func (r *rig) listen(address string) {
	listener, err := net.Listen("unix", address)
	require.NoError(r, err)
	r.Cleanup(func() { _ = listener.Close() })
}

func (r *rig) command(script string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = r.policy.Dir, r.env
	return cmd
}

func (r *rig) try(policy *confine.Policy, script string) (string, error) {
	var output bytes.Buffer
	cmd := r.command(script)
	cmd.Stdout, cmd.Stderr = &output, &output
	err := policy.Run(r.Context(), cmd, "")
	return output.String(), err
}

func (r *rig) allows(script string) string {
	r.Helper()
	output, err := r.try(&r.policy, script)
	require.NoError(r, err, "%s\n%s", script, output)
	return output
}

func (r *rig) unconfined(script string) string {
	r.Helper()
	output, err := r.try(nil, script)
	require.NoError(r, err, "%s\n%s", script, output)
	return output
}

// refuses checks that each script fails, and only because of the confinement.
func (r *rig) refuses(scripts ...string) {
	r.Helper()
	for _, script := range scripts {
		r.allows("if (" + script + "); then echo allowed; exit 1; fi")
		r.unconfined(script)
	}
}

func (r *rig) needLinux() {
	if runtime.GOOS != "linux" {
		r.Skip("this is particular to Linux")
	}
}
