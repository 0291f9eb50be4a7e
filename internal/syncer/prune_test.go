package syncer

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestOldDeletionsLeaveEveryIndex(t *testing.T) {
	t.Parallel()
	a, b := newDevice(t), newDevice(t)
	a.add(b)
	b.add(a, a.plan.Listen)
	pruner := &folder{Folder: a.plan.Folders[0], session: a.running.Load(), ctx: t.Context()}
	pruner.WrittenOnce = []string{"mail"}
	a.must(os.Mkdir(filepath.Join(a.dir, "mail"), 0o755))
	a.send(b, "steady", "text")
	a.send(b, "mail/unheard", "text")
	for _, name := range []string{"rewritable", "mail/0", "mail/1", "mail/2"} {
		a.send(b, name, "text")
		a.must(os.Remove(filepath.Join(a.dir, name)))
	}
	knows := func(d *device, of, name string) (protocol.FileInfo, bool) {
		view, err := d.View(shared)
		d.must(err)
		defer view.Release()
		return view.snapshot.Get(viewed(of), name)
	}
	awaitDeleted := func(of, name string) {
		testbin.Eventually(t, name+" is deleted", func() bool { file, _ := knows(a, of, name); return file.IsDeleted() })
	}
	for i := range 3 {
		awaitDeleted(b.id(), "mail/"+strconv.Itoa(i))
	}
	awaitDeleted(b.id(), "rewritable")
	b.Apply(Plan{Listen: b.plan.Listen, Peers: b.plan.Peers})
	a.must(os.Remove(filepath.Join(a.dir, "mail/unheard")))
	awaitDeleted("", "mail/unheard")

	pruner.prune(4, time.Now().Add(time.Hour))
	pruner.prune(1, time.Now().Add(-time.Hour))
	_, known := knows(a, "", "mail/0")
	require.True(t, known, "they are too few, or too young")

	pruner.prune(3, time.Now().Add(time.Hour))
	b.Apply(b.plan)
	a.send(b, "later", "text")
	testbin.Eventually(t, "the peer that was away deletes its copy", func() bool { return !b.holds("mail/unheard", "text") })
	for name, want := range map[string]bool{"mail/0": false, "mail/2": false, "rewritable": true, "steady": true} {
		_, here := knows(a, "", name)
		_, there := knows(b, a.id(), name)
		require.Equal(t, [2]bool{want, want}, [2]bool{here, there}, name)
	}
}
