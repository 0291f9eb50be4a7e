package syncer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/syncthing/syncthing/lib/scanner"
)

func TestAFileFetchedJustBeforeACrashIsNotOurEdit(t *testing.T) {
	d := &device{t: t, dir: t.TempDir()}
	index, err := openIndex(t.TempDir(), events.NoopLogger, d.must)
	d.must(err)
	defer index.Close()
	files, err := db.NewFileSet(shared, index.Lowlevel)
	d.must(err)
	blocks, err := scanner.Blocks(t.Context(), strings.NewReader("theirs"), protocol.MinBlockSize, 6, nil, false)
	d.must(err)
	theirs := protocol.Vector{}.Update(1)
	for i, name := range []string{"fetched", "edited", "awaited"} {
		files.Update(protocol.DeviceID{1}, []protocol.FileInfo{{Name: name, Size: 6, ModifiedS: 1e9, Version: theirs, Blocks: blocks, Sequence: int64(i + 1)}})
	}
	d.put("fetched", "theirs")
	d.put("edited", "my own")

	if !index.resume(t.Context(), Folder{ID: shared, Path: d.dir}) {
		t.Fatal("the folder was taken for an emptied one")
	}
	snapshot, err := files.Snapshot()
	d.must(err)
	defer snapshot.Release()
	info, err := os.Stat(filepath.Join(d.dir, "fetched"))
	d.must(err)
	if fetched, _ := snapshot.Get(protocol.LocalDeviceID, "fetched"); !fetched.Version.Equal(theirs) || !isAsIndexed(info, fetched) {
		t.Errorf("the fetched file is indexed as %v", fetched)
	}
	for _, name := range []string{"edited", "awaited"} {
		if _, indexed := snapshot.Get(protocol.LocalDeviceID, name); indexed {
			t.Errorf("%s was taken for the peer's version", name)
		}
	}
}
