//go:build linux

package proctree_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/testbin"
)

// stubborn leaves a descendant of each kind that is hard to end. Each prints
// its process id once it is set up.
const stubborn = `stay='trap "" TERM; echo $$; exec sleep 600'
sh -c "$stay" &
setsid sh -c "$stay" &
(setsid sh -c "$stay" &)
setsid env -i sh -c "$stay" &
(env -i sh -c "$stay" &)
`

const descendants = 5

func readPids(t *testing.T, output io.Reader) (pids []int) {
	lines := bufio.NewScanner(output)
	for len(pids) < descendants && lines.Scan() {
		pid, err := strconv.Atoi(lines.Text())
		require.NoError(t, err)
		require.True(t, alive(pid))
		pids = append(pids, pid)
	}
	require.Len(t, pids, descendants)
	return pids
}

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func requireGone(t *testing.T, pids []int) {
	for i, pid := range pids {
		require.False(t, alive(pid), "descendant %d lives on", i)
	}
}

func start(t *testing.T, script, mark string) (*proctree.Tree, io.Reader) {
	testbin.Need(t, "setsid")
	output, input, err := os.Pipe()
	require.NoError(t, err)
	defer input.Close()
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = input
	tree, err := proctree.Start(cmd, mark, proctree.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, tree.End()) })
	return tree, output
}

func TestEndLeavesNoDescendant(t *testing.T) {
	t.Parallel()
	tree, output := start(t, stubborn+"wait", "")
	pids := readPids(t, output)
	require.NoError(t, tree.End())
	requireGone(t, pids)
}

func TestEndAsksFirst(t *testing.T) {
	t.Parallel()
	tree, output := start(t, `trap 'exit 7' TERM; echo; while :; do sleep 1; done`, "")
	_, err := output.Read(make([]byte, 1))
	require.NoError(t, err)
	require.NoError(t, tree.End())
	require.EqualError(t, tree.Wait(), "exit status 7")
}

func TestACommandThatExitsTakesItsTreeAlong(t *testing.T) {
	t.Parallel()
	tree, output := start(t, `setsid sleep 600 & echo $!`, "")
	require.NoError(t, tree.Wait())
	text, err := io.ReadAll(output)
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	requireGone(t, []int{pid})
}

func TestEndFindsWhatAKilledStarterLeftAndNothingElse(t *testing.T) {
	if mark := os.Getenv("STARTER_MARK"); mark != "" {
		cmd := exec.Command("sh", "-c", "trap '' TERM\n"+stubborn+"wait")
		cmd.Stdout = os.Stdout
		tree, err := proctree.Start(cmd, mark, proctree.Options{})
		require.NoError(t, err)
		require.NoError(t, tree.Wait())
		return
	}
	t.Parallel()
	other, _ := start(t, "sleep 600", proctree.NewMark())
	mark := proctree.NewMark()
	starter := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	starter.Env = append(os.Environ(), "STARTER_MARK="+mark)
	output, err := starter.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, starter.Start())
	pids := readPids(t, output)
	require.NoError(t, starter.Process.Signal(syscall.SIGKILL))
	require.Error(t, starter.Wait())

	// A stranger that names the mark is no member either.
	stranger := exec.Command("sh", "-c", "read line", "FLEET_TREE_"+mark+"=1")
	input, err := stranger.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, stranger.Start())

	require.NoError(t, proctree.End(mark))
	requireGone(t, pids)
	require.NoError(t, proctree.End(mark), "a stale mark")
	_, err = io.WriteString(input, "still here\n")
	require.NoError(t, err)
	require.NoError(t, stranger.Wait())
	select {
	case <-other.Done():
		t.Error("another tree was ended")
	case <-time.After(10 * time.Millisecond):
	}
}
