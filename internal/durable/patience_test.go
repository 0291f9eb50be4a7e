package durable_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/durable"
)

// Only on Windows can this fail.
func TestAFileThatIsOpenCanBeReplacedMovedAndRemoved(t *testing.T) {
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()
	acts := []func(name, path string) error{
		func(_, path string) error { return durable.Replace(path, []byte("new"), 0o600) },
		func(_, path string) error { return durable.Move(path, path+".moved") },
		func(name, _ string) error { return durable.Rename(root, name, name+".moved") },
		func(name, _ string) error { return durable.Remove(root, name) },
	}
	for i, act := range acts {
		name := strconv.Itoa(i)
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
		held, err := os.Open(path)
		require.NoError(t, err)
		time.AfterFunc(50*time.Millisecond, func() { _ = held.Close() })
		require.NoError(t, act(name, path))
		now, _ := durable.Read(path)
		require.NotEqual(t, "old", string(now))
	}
}
