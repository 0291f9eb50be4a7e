package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

func TestMain(m *testing.M) { fleettest.Main(m) }

func TestOnlyANewFolderGetsTheEmptyDatabases(t *testing.T) {
	m := fleettest.NewMachine(t, "desk")
	m.InstallCodex()
	h, spec := Harness{Tool}, harness.Spec{Dir: m.Project, State: t.TempDir(), Env: m.Environ(), Confine: &confine.Policy{}}
	if _, err := h.Probe(t.Context(), spec.Env); err != nil {
		t.Fatal(err)
	}
	prepare := func() []string {
		if _, err := launch.Prepare(h.Tool, spec, h.folder(spec.Env)); err != nil {
			t.Fatal(err)
		}
		databases, _ := filepath.Glob(filepath.Join(spec.State, "*", "*", "state*.sqlite"))
		if len(databases) != 1 {
			t.Fatalf("databases: %q", databases)
		}
		return databases
	}
	m.WriteFile(prepare()[0], "the task's own")
	if content, _ := os.ReadFile(prepare()[0]); !bytes.Equal(content, []byte("the task's own")) {
		t.Fatal("a resumed task lost its database")
	}
}
