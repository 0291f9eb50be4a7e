package mesh_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
)

// These tests run the built binaries. Each machine's agent has its machine's name.

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // they mostly wait; the command line can still say otherwise
	os.Exit(m.Run())
}

func team(t *testing.T, names ...string) []nodetest.Machine {
	t.Helper()
	machines := nodetest.Paired(t, "shop", names...)
	join(machines...)
	return machines
}

func join(machines ...nodetest.Machine) {
	for _, m := range machines {
		m.Fleet("join", "--as", m.Name, "--fleet", "shop")
	}
	for _, m := range machines {
		for _, other := range machines {
			m.AwaitFile("shop/agents/"+other.Name+".yml", other.Name)
		}
	}
}

// send returns the message's id.
func send(from, to nodetest.Machine, subject string) string {
	return strings.Fields(from.Fleet("send", "--as", from.Name, "--fleet", "shop", "--to", to.Name, "--subject", subject, "--body", "text"))[1]
}

func receive(m nodetest.Machine, id string) {
	m.AwaitOutput(id, "inbox", "--as", m.Name, "--fleet", "shop", "--brief")
	m.Fleet("done", "--as", m.Name, "--fleet", "shop", id)
}

// converse proves that mail goes both ways, and so that each has heard the other's news.
func converse(a, b nodetest.Machine) {
	receive(b, send(a, b, "there"))
	receive(a, send(b, a, "back"))
}

func write(m nodetest.Machine, path, text string) {
	m.Must(errors.Join(os.MkdirAll(filepath.Dir(m.Path(path)), 0o755), os.WriteFile(m.Path(path), []byte(text), 0o644)))
}

func has(m nodetest.Machine, path string) bool { return testbin.Exists(m.Path(path)) }

func machines(m nodetest.Machine) (listed []control.Machine) {
	m.Must(m.JSON(&listed, "machines"))
	return listed
}

// pending returns what a row of `fleet machines` has left to sync; unknown counts as something.
func pending(m nodetest.Machine, row int) int {
	if left := machines(m)[row].Pending; left != nil {
		return left.Files
	}
	return 1
}

func names(m nodetest.Machine) string {
	var found []string
	for _, machine := range machines(m) {
		found = append(found, machine.Name)
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

// files lists what is synced of a fleet.
func files(m nodetest.Machine, topic string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(m.Path(topic)), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case strings.HasPrefix(path, ".st") || path == ".fleet-local":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// awaitSame waits until the machines hold the same files, with no conflict copy
// and no litter among them.
func awaitSame(t *testing.T, all ...nodetest.Machine) {
	t.Helper()
	testbin.Eventually(t, "the copies are the same", func() bool {
		return !slices.ContainsFunc(all, func(m nodetest.Machine) bool { return !slices.Equal(files(m, "shop"), files(all[0], "shop")) })
	})
	for _, path := range files(all[0], "shop") {
		if strings.Contains(path, ".sync-conflict-") {
			t.Errorf("there is a conflict copy: %s", path)
		}
	}
}
