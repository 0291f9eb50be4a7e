package workaround

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/db/backend"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/protocol"
	"pgregory.net/rapid"
)

// The three beat each other in a circle.
var (
	written = protocol.FileInfo{Name: "mail", ModifiedS: 2, Version: vector(1)}
	deleted = protocol.FileInfo{Name: "mail", Deleted: true, Version: vector(1, 2)}
	rival   = protocol.FileInfo{Name: "mail", ModifiedS: 1, Version: vector(3)}
)

func vector(editors ...protocol.ShortID) (v protocol.Vector) {
	for _, id := range editors {
		v.Counters = append(v.Counters, protocol.Counter{ID: id, Value: 1})
	}
	return v
}

func newFileSet(t require.TestingT) (files *db.FileSet, latest func() protocol.Vector, done func() error) {
	database, err := db.NewLowlevel(backend.OpenMemory(), events.NoopLogger)
	require.NoError(t, err)
	files, err = db.NewFileSet("folder", database)
	require.NoError(t, err)
	return files, func() protocol.Vector {
		snapshot, err := files.Snapshot()
		require.NoError(t, err)
		defer snapshot.Release()
		file, _ := snapshot.GetGlobal("mail")
		return file.Version
	}, database.Close
}

func TestSyncthingAloneKeepsAFileAheadOfItsDeletion(t *testing.T) {
	files, latest, done := newFileSet(t)
	defer func() { require.NoError(t, done()) }()
	files.Update(protocol.DeviceID{1}, []protocol.FileInfo{rival})
	files.Update(protocol.DeviceID{2}, []protocol.FileInfo{deleted})
	files.Update(protocol.DeviceID{3}, []protocol.FileInfo{written})
	files.Update(protocol.DeviceID{1}, []protocol.FileInfo{written})
	require.Equal(t, written.Version, latest())
}

func TestTheLatestVersionDependsOnlyOnWhatPeersHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files, latest, done := newFileSet(t)
		defer func() { require.NoError(t, done()) }()
		var referee Referee
		holds := map[protocol.DeviceID]*protocol.FileInfo{}
		t.Repeat(map[string]func(*rapid.T){"announce": func(t *rapid.T) {
			peer := protocol.DeviceID{rapid.ByteRange(1, 4).Draw(t, "peer")}
			if holds[peer] = rapid.SampledFrom([]*protocol.FileInfo{&written, &deleted, &rival, nil}).Draw(t, "entry"); holds[peer] == nil {
				referee.Receive(files, nil, true, func() { files.Drop(peer) })
			} else {
				entries := []protocol.FileInfo{*holds[peer]}
				referee.Receive(files, entries, false, func() { files.Update(peer, entries) })
			}
			held := map[*protocol.FileInfo]bool{}
			for _, entry := range holds {
				held[entry] = true
			}
			for _, want := range []*protocol.FileInfo{&written, &rival, &deleted} {
				if held[want] && (want != &written || !held[&deleted]) {
					require.Equal(t, want.Version, latest())
					return
				}
			}
		}})
	})
}
