package treewatch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestADirectoryThatOutgrowsTheBudgetIsPolled(t *testing.T) {
	dir, seen, purse := t.TempDir(), new(recorder), &budget{most: 10}
	large, small := filepath.Join(dir, "large"), filepath.Join(dir, "small")
	require.NoError(t, os.Mkdir(large, 0o700))
	require.NoError(t, os.Mkdir(small, 0o700))
	w := armWithin(purse, dir, seen)
	require.Contains(t, w.notify.WatchList(), large)
	w.poll = 10 * time.Millisecond
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go w.Run(ctx)

	for i := range 10 {
		require.NoError(t, os.WriteFile(filepath.Join(large, strconv.Itoa(i)), nil, 0o600))
	}
	testbin.Eventually(t, "its watch is dropped", func() bool { return !slices.Contains(w.notify.WatchList(), large) })
	require.Contains(t, w.notify.WatchList(), small)
	require.NoError(t, os.Chtimes(large, time.Time{}, time.Now().Add(time.Hour)))
	seen.await(t, "large")
	stop()
	testbin.Eventually(t, "all is given back", func() bool { return purse.spent.Load() == 0 })
}
