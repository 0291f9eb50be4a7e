package proctree_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/testbin"
)

// generation returns a copy of this program, which starts the next generation and prints its id.
func generation(role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "GENERATION="+role)
	return cmd
}

func TestMain(m *testing.M) {
	switch os.Getenv("GENERATION") {
	case "":
		os.Exit(m.Run())
	case "owner":
		parent := generation("parent")
		parent.Stdout = os.Stdout
		_, _ = proctree.Start(parent, "", proctree.Options{})
	case "parent":
		child := generation("child")
		child.SysProcAttr = proc.Detached()
		if child.Start() == nil {
			fmt.Println(child.Process.Pid)
		}
	}
	time.Sleep(5 * time.Minute)
}

func descendant(t *testing.T, cmd *exec.Cmd, start func() error) proc.ID {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	cmd.Stdout = writer
	require.NoError(t, start())
	require.NoError(t, writer.Close())
	var pid int
	_, err = fmt.Fscanln(bufio.NewReader(reader), &pid)
	require.NoError(t, err)
	id := proc.Find(pid)
	require.True(t, id.Running())
	return id
}

func TestEndTakesEvenADetachedChild(t *testing.T) {
	var tree *proctree.Tree
	cmd := generation("parent")
	child := descendant(t, cmd, func() (err error) { tree, err = proctree.Start(cmd, "", proctree.Options{}); return err })
	require.NoError(t, tree.End())
	testbin.Eventually(t, "the child is gone", child.Gone)
}

func TestATreeEndsWithItsOwner(t *testing.T) {
	owner := generation("owner")
	child := descendant(t, owner, owner.Start)
	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())
	testbin.Eventually(t, "the child is gone", child.Gone)
}
