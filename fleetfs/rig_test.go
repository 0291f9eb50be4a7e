package fleetfs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// A rig is a fleet with the agents tx and rx, which fails its test on any
// problem unless told otherwise.
type rig struct {
	*fleetfs.Fleet
	tx, rx  *fleetfs.Agent
	planted int
}

func newRig(t *testing.T) *rig {
	t.Helper()
	fleet := must(fleetfs.Init(t.TempDir(), func(problem fleetfs.Problem) { t.Error(problem) }))
	t.Cleanup(func() { _ = fleet.Close() })
	r := &rig{Fleet: fleet}
	r.tx, r.rx = r.join("tx"), r.join("rx")
	return r
}

func (r *rig) join(name string) *fleetfs.Agent {
	return must(r.Join(fleetfs.JoinRequest{Name: name, Machine: "here"}))
}

func (r *rig) write(path string, data []byte) {
	must(0, os.MkdirAll(filepath.Dir(r.Path(path)), 0o777))
	must(0, os.WriteFile(r.Path(path), data, 0o666))
}

func (r *rig) glob(pattern string) []string { return must(filepath.Glob(r.Path(pattern))) }

// plant writes a message straight into a directory, as a sync would. Each is a
// second newer than the last.
func (r *rig) plant(dir string, m protocol.Message) protocol.Message {
	r.planted++
	m.ID, m.Created = fmt.Sprintf("%016x", uint64(r.planted)*0x9e3779b97f4a7c15), protocol.At(time.Unix(1e9+int64(r.planted), 0))
	r.write(dir+"/"+string(m.Name()), must(m.Encode()))
	return m
}

func (r *rig) history(t *testing.T) *fleetfs.History {
	history := r.History()
	t.Cleanup(history.Close)
	return history
}

func note(subject string) protocol.Message {
	return protocol.Message{From: "tx", To: "rx", Subject: subject, Body: "about " + subject}
}

func everything(fleetfs.Mail) bool { return true }
