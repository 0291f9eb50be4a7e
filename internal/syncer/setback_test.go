package syncer

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/protocol"
)

func TestOnlyAPeerThatHeardTooMuchGetsTheWholeIndex(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	open := func() *index {
		opened, err := openIndex(dir, slog.New(slog.DiscardHandler), events.NoopLogger, func(err error) { t.Error(err) })
		require.NoError(t, err)
		return opened
	}
	crashAfter := func(i *index, entries int) *index {
		files, err := db.NewFileSet(shared, i.Lowlevel)
		require.NoError(t, err)
		for range entries {
			files.Update(protocol.LocalDeviceID, []protocol.FileInfo{{Name: "card", Version: protocol.Vector{}.Update(1)}})
		}
		require.NoError(t, i.close(false))
		return open()
	}
	i := crashAfter(open(), 10)
	require.True(t, i.believes(shared, "level", 10))
	require.False(t, i.believes(shared, "ahead", 12))
	require.False(t, i.believes(shared, "ahead", 12), "the link broke before it had the index")
	require.True(t, i.believes(shared, "ahead", 15))

	i = crashAfter(i, 10)
	defer i.close(true)
	require.True(t, i.believes(shared, "level", 20))
	require.False(t, i.believes(shared, "ahead", 21))
	require.False(t, i.believes(shared, "away since the first crash", 12))
}
