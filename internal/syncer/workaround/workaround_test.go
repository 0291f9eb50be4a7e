package workaround

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/db/backend"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/fs"
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestASleepingSubscriberHoldsUpNoEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logger, start := &Events{Handle: func(events.Event) {}}, time.Now()
		sleeper := logger.Subscribe(events.LocalIndexUpdated)
		for range 10 * events.BufferSize {
			logger.Log(events.LocalIndexUpdated, nil)
		}
		if _, err := sleeper.Poll(time.Hour); err != nil || time.Since(start) > 0 {
			t.Errorf("took %v, and the subscriber woke to %v", time.Since(start), err)
		}
	})
}

type fullDisk struct{ backend.Backend }

type failingWrite struct{ backend.WriteTransaction }

var errFull = errors.New("no space left on device")

func (failingWrite) Commit() error { return errFull }

func (f fullDisk) NewWriteTransaction(hooks ...backend.CommitHook) (backend.WriteTransaction, error) {
	transaction, err := f.Backend.NewWriteTransaction(hooks...)
	return failingWrite{transaction}, err
}

func TestAFailedIndexWriteIsNoPanic(t *testing.T) {
	var failures []error
	store := GuardIndex(backend.OpenMemory(), func(err error) { failures = append(failures, err) }).(*guardedIndex)
	defer store.Close()
	database, _ := db.NewLowlevel(store, events.NoopLogger)
	files, err := db.NewFileSet("folder", database)
	if err != nil {
		t.Fatal(err)
	}
	store.Backend = fullDisk{store.Backend}
	for _, device := range []protocol.DeviceID{protocol.LocalDeviceID, {1}} {
		files.Update(device, []protocol.FileInfo{{Name: "mail.md", Sequence: 1, Version: protocol.Vector{}.Update(1)}})
	}
	if len(failures) != 1 || !errors.Is(failures[0], errFull) || store.Put([]byte("later"), nil) == nil {
		t.Errorf("want one report, and no write after it; got %v", failures)
	}
}

func TestTheWriteBufferIsSmall(t *testing.T) {
	dir := t.TempDir()
	store, err := OpenIndex(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for i := range 2 * WriteBuffer >> 10 {
		_ = store.Put([]byte(strconv.Itoa(i)), make([]byte, 1<<10))
	}
	testbin.Eventually(t, "a table is written", func() bool {
		tables, _ := filepath.Glob(filepath.Join(dir, "*.ldb"))
		return len(tables) > 0
	})
}

// A quietPeer records what it is sent, and never answers.
type quietPeer struct {
	protocol.Connection
	Folders
	sent   chan string
	closed chan struct{}
}

func (*quietPeer) DeviceID() protocol.DeviceID        { return protocol.DeviceID{1} }
func (*quietPeer) Offered(protocol.DeviceID) []string { return []string{"new"} }
func (*quietPeer) Statistics() protocol.Statistics    { return protocol.Statistics{} }
func (p *quietPeer) Closed() <-chan struct{}          { return p.closed }
func (p *quietPeer) Close(error)                      { close(p.closed) }

func (*quietPeer) DBSnapshot(string) (*db.Snapshot, error) { return nil, errors.ErrUnsupported }

func (*quietPeer) Request(context.Context, *protocol.Request) ([]byte, error) { return nil, nil }

func (p *quietPeer) ClusterConfig(list *protocol.ClusterConfig, _ map[string]string) {
	p.sent <- "list " + list.Folders[0].ID
}

func (p *quietPeer) Index(_ context.Context, index *protocol.Index) error {
	p.sent <- "index " + index.Folder
	return nil
}

func TestALinkKeepsOrderAndEndsInSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer, start := &quietPeer{sent: make(chan string, 3), closed: make(chan struct{})}, time.Now()
		link := NewLink(peer, peer)
		go func() { _ = link.Index(t.Context(), &protocol.Index{Folder: "new"}) }()
		synctest.Wait()
		for _, folder := range []string{"new", "outdated"} {
			link.ClusterConfig(&protocol.ClusterConfig{Folders: []protocol.Folder{{ID: folder}}}, nil)
		}
		synctest.Wait()
		if first, second := <-peer.sent, <-peer.sent; first != "list new" || second != "index new" || len(peer.sent) > 0 {
			t.Errorf("sent %q, %q and %d more", first, second, len(peer.sent))
		}
		if <-peer.closed; time.Since(start) != silenceProbes*probeEvery {
			t.Errorf("the link ended after %v", time.Since(start))
		}
	})
}

func (*quietPeer) IndexUpdate(context.Context, *protocol.IndexUpdate) error { return nil }

func TestTwoSendersOfOneFolderKeepAFeedEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer := &quietPeer{sent: make(chan string, 1), closed: make(chan struct{})}
		link := NewLink(peer, peer)
		link.ClusterConfig(&protocol.ClusterConfig{Folders: []protocol.Folder{{ID: "new"}}}, nil)
		replaced, stop := context.WithCancel(t.Context())
		defer stop()
		for range 10 {
			for _, sender := range []context.Context{replaced, t.Context()} {
				_ = link.IndexUpdate(sender, &protocol.IndexUpdate{Folder: "new"})
			}
		}
		if len(link.feeds["new"]) != 2 {
			t.Errorf("there are %d feeds", len(link.feeds["new"]))
		}
		<-peer.closed
	})
}

func TestAFolderThatIsStoppingMakesNoConflictCopy(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "post"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := fs.NewFilesystem(FilesType.ToFS(), dir).Rename("post", "post.sync-conflict-1"); !errors.Is(err, errStopping) {
		t.Errorf("got %v", err)
	}
}

func TestManyLargeFilesGetALongerTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := NewLane()
		lane.News()
		for i := range 100 {
			lane.mustGiveWay(strconv.Itoa(i))
		}
		lane.NewRound()
		lane.News()
		start := time.Now()
		for !lane.mustGiveWay("0") {
			time.Sleep(turn)
		}
		if took := time.Since(start); took != 101*turn {
			t.Errorf("they had %v", took)
		}
	})
}

func TestALargeFileGetsItsTurnInABusyFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := NewLane()
		expect := func(want error) {
			t.Helper()
			leave, err := lane.enter(t.Context(), "large")
			if err == nil {
				leave()
			}
			if !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
		}
		expect(nil)
		if !lane.Scan(func() { expect(ErrGaveWay); lane.NewRound(); expect(ErrGaveWay) }) {
			t.Error("the scan does not ask for a new round")
		}
		lane.NewRound()
		lane.News()
		expect(nil)
		time.Sleep(turn + 1)
		expect(ErrGaveWay)
	})
}
