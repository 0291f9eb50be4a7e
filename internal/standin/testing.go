package standin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
)

// Start is Up for a test, which then fails if the node panics or has a data race.
func Start(m nodetest.Machine) {
	m.Must(m.Home.Prepare())
	stderr, err := os.OpenFile(m.CrashLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	m.Must(err)
	defer stderr.Close()
	_, err = Up(m.Machine, nil, stderr)
	m.Must(err)
}

// A Latch is a file that the stand-in, or a command, waits for.
type Latch string

// NewLatch returns a latch that is shut.
func NewLatch(t testing.TB) Latch { return Latch(filepath.Join(t.TempDir(), "latch")) }

// Open ends every wait for the latch.
func (l Latch) Open() { _ = os.WriteFile(string(l), nil, 0o600) } // or the test's next wait fails

// Tool returns the line that runs a tool until the latch opens.
func (l Latch) Tool() string { return "\n@gate " + string(l) + "\n" }

// Hold returns the line that shows no sign of life until the latch opens.
func (l Latch) Hold() string { return "@hold " + string(l) + "\n" }
