package syncer

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAnUrgentFilePassesABacklogOfSmallerOnes(t *testing.T) {
	t.Parallel()
	const backlog = 300
	a, b := newDevice(t), newDevice(t)
	noise := func(size int) string { data := make([]byte, size); rand.Read(data); return string(data) }
	for i := range backlog {
		a.put("mail"+strconv.Itoa(i), noise(10<<10))
	}
	a.must(os.Mkdir(filepath.Join(a.dir, "records"), 0o755))
	record := noise(11 << 10)
	a.put("records/stop", record)
	testbin.Eventually(t, "all is indexed", func() bool {
		view, err := a.View(shared)
		a.must(err)
		defer view.Release()
		return view.snapshot.LocalSize().Files == backlog+1
	})
	wire, err := scratch.NewWire(a.plan.Listen, 100<<10)
	a.must(err)
	defer wire.Close()
	a.add(b)
	b.Apply(Plan{}) // a running folder takes no new options
	b.Apply(Plan{
		Peers:   []Peer{{Device: a.id(), Addresses: []string{wire.Address()}}},
		Folders: []Folder{{ID: shared, Path: b.dir, Devices: []string{a.id()}, Urgent: "records"}},
	})
	testbin.Eventually(t, "the record arrives", func() bool { return b.holds("records/stop", record) })
	mail, _ := filepath.Glob(filepath.Join(b.dir, "mail*"))
	require.Less(t, len(mail), backlog/2)
}
