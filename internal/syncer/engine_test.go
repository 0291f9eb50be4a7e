package syncer

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/syncthing/syncthing/lib/config"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/trash"
)

func TestIndexEntriesGoOutEarlyAndInOrder(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	written := 0
	rushes := func(when string) {
		testbin.Eventually(t, "entries go out early "+when, func() bool {
			link := a.link(b)
			if link == nil {
				return false
			}
			before := link.Rushed()
			for range 3 {
				written++
				a.send(b, strconv.Itoa(written), when)
				b.send(a, "reply", strconv.Itoa(written))
			}
			return link.Rushed() > before
		})
	}
	rushes("at first")
	for i := range 600 { // more than one rush takes
		a.must(os.WriteFile(filepath.Join(a.dir, "..", "bulk"), nil, 0o644))
		a.must(os.Rename(filepath.Join(a.dir, "..", "bulk"), filepath.Join(a.dir, "bulk"+strconv.Itoa(i))))
	}
	rushes("after a bulk change")
	a.link(b).Close(errors.New("a test"))
	rushes("after a reconnect")
	for when, interruption := range map[string]Plan{
		"after a pause":    {Listen: a.plan.Listen, Peers: a.plan.Peers},
		"after an unshare": {Listen: a.plan.Listen, Peers: a.plan.Peers, Folders: []Folder{{ID: shared, Path: a.dir}}},
	} {
		a.Apply(interruption)
		a.put("meanwhile", when)
		a.Apply(a.plan)
		rushes(when)
		testbin.Eventually(t, "the file from the interruption arrives", func() bool { return b.holds("meanwhile", when) })
	}
	Disown(a.dir)
	a.Apply(a.plan)
	rushes("after a new index")
	if files, _ := filepath.Glob(filepath.Join(b.dir, "bulk*")); len(files) != 600 {
		t.Errorf("%d of the 600 files arrived", len(files))
	}
}

func TestDevicesThatDialAtOnceAgreeOnALink(t *testing.T) {
	t.Parallel()
	a, b := newDevice(t), newDevice(t)
	var wires []*scratch.Wire
	for _, d := range []*device{a, b} { // slow enough for the two handshakes to overlap
		wire, err := scratch.NewWire(d.plan.Listen, 20<<10)
		d.must(err)
		defer wire.Close()
		wires = append(wires, wire)
	}
	a.add(b, wires[1].Address())
	b.add(a, wires[0].Address())
	for round := range 2 {
		a.send(b, "there", strconv.Itoa(round))
		b.send(a, "back", strconv.Itoa(round))
		testbin.Eventually(t, "one link is left", func() bool { return len(a.running.Load().allLinks()) == 1 })
		wires[0].Break()
		wires[1].Break()
	}
}

func TestASmallFilePassesALargeOne(t *testing.T) {
	t.Parallel()
	a, b := newDevice(t), newDevice(t)
	wire, err := scratch.NewWire(a.plan.Listen, 512<<10)
	a.must(err)
	defer wire.Close()
	a.add(b)
	b.add(a, wire.Address())
	large := make([]byte, 64<<20) // longer than any test waits, at that rate
	rand.Read(large)
	a.put("large", string(large))
	testbin.Eventually(t, "the transfer is under way", func() bool { return b.Traffic(a.id()) > 512<<10 })
	a.send(b, "there", "small")
	b.send(a, "back", "small")
	if _, err := os.Stat(filepath.Join(b.dir, "large")); err == nil {
		t.Fatal("the small files waited for the large one")
	}
	wire.SetRate(0)
	testbin.Eventually(t, "the large file arrives whole", func() bool { return b.holds("large", string(large)) })
}

func TestAReplacedFileIsNeverMissingAndIsKept(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	watcher, err := fsnotify.NewBufferedWatcher(1000)
	a.must(errors.Join(err, watcher.Add(b.dir)))
	defer watcher.Close()
	a.send(b, "hello", "second")
	a.send(b, "hello", "third")
	a.send(b, "end", "end")
	for event := range watcher.Events {
		if name := filepath.Base(event.Name); name == "end" {
			break
		} else if name == "hello" && event.Has(fsnotify.Remove|fsnotify.Rename) && runtime.GOOS == "linux" {
			t.Fatalf("a reader could have found no file: %v", event)
		}
	}
	a.must(errors.Join(os.Remove(filepath.Join(a.dir, "hello")), os.Rename(filepath.Join(a.dir, "end"), filepath.Join(a.dir, "moved"))))
	testbin.Eventually(t, "the changes arrive", func() bool { return !b.holds("hello", "third") && b.holds("moved", "end") })
	root, err := os.OpenRoot(b.dir)
	a.must(err)
	defer root.Close()
	versions, err := trash.List(root, ".")
	if len(versions) != 3 || slices.ContainsFunc(versions, func(v trash.Version) bool { return v.Path != "hello" }) {
		t.Errorf("want each version of hello, and nothing for a move; got %v, %v", versions, err)
	}
}

func TestASymlinkDoesNotTravel(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	if err := os.Symlink(b.options.Index, filepath.Join(a.dir, "link")); err != nil {
		testbin.Missing(t, "symbolic links")
	}
	a.send(b, "later", "text")
	if _, err := os.Lstat(filepath.Join(b.dir, "link")); err == nil || b.Trouble(shared) != nil {
		t.Errorf("the link: %v; trouble: %v", err, b.Trouble(shared))
	}
}

func TestOnlyAKnownDeviceGetsAnything(t *testing.T) {
	t.Parallel()
	a, stranger := newDevice(t), newDevice(t)
	a.put("secret", "text")
	stranger.add(a, a.plan.Listen)
	if answer, err := stranger.Ask(t.Context(), a.id(), []byte("hello"), time.Minute); !errors.Is(err, ErrHungUp) || stranger.Online(a.id()) {
		t.Fatalf("a stranger got %q, %v", answer, err)
	}
	a.Apply(Plan{Listen: a.plan.Listen, Folders: a.plan.Folders, Peers: []Peer{{Device: stranger.id()}}})
	testbin.Eventually(t, "a peer is answered", func() bool {
		answer, _ := stranger.Ask(t.Context(), a.id(), []byte("hello"), time.Minute)
		return string(answer) == "HELLO"
	})
	if stranger.holds("secret", "text") {
		t.Error("a peer got a folder that is not shared with it")
	}
}

// Discovery can give a stock peer's QUIC address, so dialling one must not panic.
func TestQUIC(t *testing.T) {
	t.Parallel()
	a, b := newDevice(t), newDevice(t)
	a.add(b)
	b.add(a)
	_, err := a.running.Load().config.Modify(func(c *config.Configuration) { c.Options.RawListenAddresses = []string{"quic://" + a.plan.Listen} })
	a.must(err)
	_, err = b.running.Load().config.Modify(func(c *config.Configuration) {
		for i := range c.Devices {
			c.Devices[i].Addresses = []string{"quic://" + a.plan.Listen}
		}
	})
	a.must(err)
	if a.send(b, "hello", "text"); !strings.HasPrefix(a.link(b).Type(), "quic") {
		t.Errorf("the link is %s", a.link(b).Type())
	}
}

func TestOutsideServersAreOptIn(t *testing.T) {
	for _, plan := range []Plan{{}, {Listen: "0.0.0.0:1", Discover: true}, {Listen: "0.0.0.0:1", Discover: true, Internet: true}} {
		o := config.New(deviceID("")).Options
		plan.configureOptions(&o)
		relay := strings.Contains(strings.Join(o.ListenAddresses(), " "), "relay")
		if o.GlobalAnnEnabled != plan.Internet || o.RelaysEnabled != plan.Internet || relay != plan.Internet || o.LocalAnnEnabled != plan.Discover ||
			o.NATEnabled || !o.IsStunDisabled() || o.CREnabled || o.URAccepted >= 0 || o.AutoUpgradeEnabled() {
			t.Errorf("%+v gives %+v", plan, o)
		}
	}
}
