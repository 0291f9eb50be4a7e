package syncer

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/syncthing/syncthing/lib/logger"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/syncer/workaround"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestMain(m *testing.M) {
	if err := workaround.LogTo(func(logger.LogLevel, string) {}); err != nil {
		panic(err)
	}
	_ = flag.Set("test.parallel", "4") // they mostly wait
	os.Exit(m.Run())
}

const shared = "shared"

// A device is an engine in this process, with one folder. Its test fails if it
// logs a warning: that is a workaround that no longer fits, or a fault that
// Syncthing has found in the order of index entries.
type device struct {
	*Engine
	t    *testing.T
	plan Plan
	dir  string
}

func (*device) Knock(string, string)                    {}
func (*device) Changed(string)                          {}
func (*device) Answer(_ string, question []byte) []byte { return bytes.ToUpper(question) }

func (d *device) Write(logged []byte) (int, error) {
	d.t.Errorf("%s", logged)
	return len(logged), nil
}

func newDevice(t *testing.T) *device {
	t.Helper()
	home := t.TempDir()
	d := &device{t: t, dir: t.TempDir()}
	identity, err := LoadIdentity(filepath.Join(home, "device.pem"))
	address, addressErr := scratch.FreeAddress()
	d.must(errors.Join(err, addressErr))
	d.Engine = New(Options{Identity: identity, Index: filepath.Join(home, "index"), Host: d, Log: slog.New(slog.NewTextHandler(d, &slog.HandlerOptions{Level: slog.LevelWarn}))})
	d.plan = Plan{Listen: address, Folders: []Folder{{ID: shared, Path: d.dir}}}
	d.Apply(d.plan)
	ended := make(chan error)
	go func() { ended <- d.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
	testbin.Eventually(t, "the engine runs", func() bool { return d.Err() == nil })
	return d
}

func (d *device) id() string { return d.options.Identity.Device() }

func (d *device) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *device) add(other *device, addresses ...string) {
	d.plan.Peers = []Peer{{Device: other.id(), Addresses: addresses}}
	d.plan.Folders = []Folder{{ID: shared, Path: d.dir, Devices: []string{other.id()}}}
	d.Apply(d.plan)
}

func connected(t *testing.T) (a, b *device) {
	t.Helper()
	a, b = newDevice(t), newDevice(t)
	a.add(b)
	b.add(a, a.plan.Listen)
	a.send(b, "hello", "hello")
	return a, b
}

func (d *device) put(name, text string) {
	d.t.Helper()
	staged := filepath.Join(d.dir, "..", filepath.Base(d.dir)+".staged")
	d.must(errors.Join(os.WriteFile(staged, []byte(text), 0o644), os.Rename(staged, filepath.Join(d.dir, name))))
}

func (d *device) holds(name, text string) bool {
	data, err := os.ReadFile(filepath.Join(d.dir, name))
	return err == nil && string(data) == text
}

func (d *device) send(to *device, name, text string) {
	d.t.Helper()
	d.put(name, text)
	testbin.Eventually(d.t, name+" arrives", func() bool { return to.holds(name, text) })
}

func (d *device) link(to *device) *workaround.Link {
	link, _ := d.linkTo(to.id()).(*workaround.Link)
	return link
}
