//go:build linux

package proctree

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAProcessThatReusesAMembersIDIsLeftAlone(t *testing.T) {
	stranger := exec.Command("cat")
	input, err := stranger.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, stranger.Start())
	member, alive := inspect(stranger.Process.Pid)
	require.True(t, alive)
	member.started--

	member.signal(syscall.SIGKILL)
	require.NoError(t, (&ending{mark: NewMark(), known: map[identity]bool{member.identity: true}}).run())
	require.NoError(t, input.Close())
	require.NoError(t, stranger.Wait())
}
