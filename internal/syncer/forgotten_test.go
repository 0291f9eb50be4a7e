package syncer

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/db/backend"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestADeletionBeatsAForgottenFile(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	b.plan.Folders[0].WrittenOnce = []string{"mail"}
	b.must(os.Mkdir(filepath.Join(b.dir, "mail"), 0o755))
	b.send(a, "mail/its own", "text")
	a.send(b, "mail/another's", "text")
	a.send(b, "rewritable", "text")

	b.Apply(Plan{Listen: b.plan.Listen})
	b.must(b.running.Load().index.reset(shared, ""))
	for _, name := range []string{"mail/its own", "mail/another's", "rewritable"} {
		a.must(os.Remove(filepath.Join(a.dir, name)))
		testbin.Eventually(t, "the deletion is indexed", func() bool {
			view, err := a.View(shared)
			a.must(err)
			defer view.Release()
			return len(view.Held("", []string{name})) == 0
		})
	}
	b.put("mail/unsent", "text")
	b.Apply(b.plan)

	testbin.Eventually(t, "the copies agree", func() bool {
		return a.holds("mail/unsent", "text") && a.holds("rewritable", "text") && !b.holds("mail/its own", "text") && !b.holds("mail/another's", "text")
	})
	require.NoFileExists(t, filepath.Join(a.dir, "mail", "its own"))
}

func TestAFileAndItsDeletionNeverShareAVersion(t *testing.T) {
	t.Parallel()
	database, err := db.NewLowlevel(backend.OpenMemory(), events.NoopLogger)
	require.NoError(t, err)
	defer database.Close()
	files, err := db.NewFileSet(shared, database)
	require.NoError(t, err)

	deletion := protocol.FileInfo{Name: "mail", Deleted: true, Version: protocol.Vector{}.Update(1).Update(2)}
	spared := protocol.FileInfo{Name: "mail", Version: deletion.Version.Copy()}
	forgotten := protocol.FileInfo{Name: "mail", ModifiedBy: newNobody()}
	markForgotten(&forgotten)
	for _, file := range []protocol.FileInfo{spared, forgotten} {
		merged := file.Version.Copy().Merge(deletion.Version)
		for _, sides := range [][2]protocol.FileInfo{{file, deletion}, {deletion, file}} {
			files.Update(protocol.LocalDeviceID, sides[:1])
			letDeletionsWin(files, sides[1:])
			require.True(t, sides[1].IsDeleted())
			require.Equal(t, protocol.Greater, sides[1].Version.Compare(merged))
		}
	}

	files.Update(protocol.LocalDeviceID, []protocol.FileInfo{deletion})
	putBack := []protocol.FileInfo{{Name: "mail", Version: deletion.Version.Copy().Update(3)}}
	letDeletionsWin(files, putBack)
	require.False(t, putBack[0].IsDeleted())
}
