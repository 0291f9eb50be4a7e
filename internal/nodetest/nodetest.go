// Package nodetest gives tests machines whose nodes are real processes, paired
// over loopback.
package nodetest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/testbin"
)

// A Machine fails its test when a command does. Its node is stopped when the
// test ends, and its log is shown if the test failed.
type Machine struct {
	*scratch.Machine
	t testing.TB
}

// New returns a machine whose node has not started.
func New(t testing.TB, name string) Machine {
	t.Helper()
	return NewIn(t, t.TempDir(), name)
}

// NewIn is New under a given directory.
func NewIn(t testing.TB, dir, name string) Machine {
	t.Helper()
	inner, err := scratch.New(testbin.Dir(t), dir, name)
	if err != nil {
		t.Fatal(err)
	}
	m := Machine{inner, t}
	t.Cleanup(func() {
		if err := m.Down(); err != nil {
			t.Error(err)
			m.Kill()
		}
		crashes, _ := os.ReadFile(m.CrashLog())
		if strings.Contains(strings.ToLower(string(crashes)), "goroutine ") {
			t.Errorf("the node of %s crashed", name)
		}
		if t.Failed() {
			log, _ := os.ReadFile(m.Home.LogFile())
			t.Logf("the log of %s:\n%s%.6000s", name, log[max(0, len(log)-6000):], crashes)
		}
	})
	return m
}

// Started returns a machine whose node is up.
func Started(t testing.TB, name string) Machine {
	t.Helper()
	return New(t, name).Start()
}

// Paired returns one owner's machines, all connected, with a fleet on each.
func Paired(t testing.TB, topic string, names ...string) []Machine {
	t.Helper()
	machines := make([]Machine, len(names))
	for i, name := range names {
		machines[i] = New(t, name)
	}
	Pair(topic, machines...)
	return machines
}

// Pair is Paired for machines that were made with New, and perhaps given more Env.
func Pair(topic string, machines ...Machine) {
	first := machines[0].Start()
	first.t.Helper()
	first.Fleet("init", topic)
	for _, m := range machines[1:] {
		first.Must(first.Invite(m.Start().Machine))
	}
	for _, m := range machines {
		for _, other := range machines {
			m.AwaitOnline(other.Name, true)
		}
	}
}

// Start starts the node, or starts it again.
func (m Machine) Start() Machine {
	m.t.Helper()
	m.Must(m.Up())
	return m
}

// Kill ends the node as `kill -9` does.
func (m Machine) Kill() {
	m.t.Helper()
	status := m.Home.ReadStatus()
	if !status.Running {
		m.t.Fatalf("the node of %s is not running", m.Name)
	}
	process, err := os.FindProcess(status.PID)
	m.Must(err)
	m.Must(process.Kill())
	testbin.Eventually(m.t, "the node of "+m.Name+" is dead", func() bool { return !m.Home.Running() })
}

// CrashLog is the file that holds the node's standard error.
func (m Machine) CrashLog() string { return m.Home.Path("logs", "fleetd.stderr") }

// Must fails the test on an error.
func (m Machine) Must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// AwaitFile waits until a file under the root holds some text.
func (m Machine) AwaitFile(path, text string) {
	m.t.Helper()
	testbin.Eventually(m.t, path+" on "+m.Name+" holds "+text, func() bool { return testbin.FileHolds(m.Path(path), text) })
}

// AwaitOnline waits until the node is, or is not, connected to a machine.
func (m Machine) AwaitOnline(name string, online bool) {
	m.t.Helper()
	testbin.Eventually(m.t, m.Name+" sees the link to "+name+" change", func() bool {
		return online == slices.ContainsFunc(m.Home.ReadStatus().Machines, func(other control.Machine) bool { return other.Name == name && other.Online })
	})
}

// For returns the same machine, for a subtest to use.
func (m Machine) For(t testing.TB) Machine { return Machine{m.Machine, t} }
