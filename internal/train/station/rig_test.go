package station_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/internal/train/traintest"
)

func TestMain(m *testing.M) {
	standin.Main()
	fleettest.Main(m)
}

// A rig is a node with the repository shop, in the fleet shop.
type rig struct {
	nodetest.Machine
	t             *testing.T
	remote, clone traintest.Repo
	// signals is where an unconfined check and its test leave files for each other.
	signals string
}

// check fails on a file named bad, on left together with right, and once on
// flaky. While the signal gate exists, it says that it has come to it, and waits.
const check = `check: |
  echo checking $(ls)
  while test -e $SIGNALS/gate; do touch $SIGNALS/at-gate; sleep 0.02; done
  if test -e flaky && mkdir $SIGNALS/flaked; then exit 1; fi
  if test -e left && test -e right; then exit 1; fi
  test ! -e bad
`

const unreviewed = check + "review: false\n"

// newRig has not started its node.
func newRig(t *testing.T, rules string) *rig {
	r := &rig{t: t, signals: t.TempDir()}
	r.remote, r.clone = traintest.NewRemote(t, rules)
	r.Machine = nodetest.New(t, "desktop")
	r.Env = append(r.Env, "SIGNALS="+r.signals, "GH_TOKEN="+traintest.Token)
	t.Cleanup(func() {
		if t.Failed() {
			changes, _ := r.Run("train", "--all")
			tasks, _ := r.Run("tasks")
			t.Log("\n" + changes + tasks)
		}
	})
	return r
}

func started(t *testing.T, rules string) *rig {
	t.Parallel()
	return newRig(t, rules).open()
}

func (r *rig) open() *rig {
	r.Start()
	r.Fleet("init", "shop")
	r.Fleet("repo", "add", r.clone.Dir, "--unconfined")
	return r
}

// beside returns another machine, with a clone of the same remote.
func (r *rig) beside(name string) *rig {
	other := *r
	other.clone, other.Machine = r.remote.Clone(), nodetest.New(r.t, name)
	other.Env = append(other.Env, "SIGNALS="+r.signals, "GH_TOKEN="+traintest.Token)
	return &other
}

// add boards new branches, each of which adds a file of its own name.
func (r *rig) add(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.clone.Branch(name, name, name)
	}
	r.Fleet(append([]string{"train", "add"}, names...)...)
}

// outside pushes a commit to main, past the train.
func (r *rig) outside(title string, files ...string) {
	r.clone.Git("pull", "--quiet", "--ff-only", "origin", "main")
	r.clone.Commit(title, files...)
	r.clone.Git("push", "origin", "main")
}

func (r *rig) wait() {
	r.t.Helper()
	if output, err := r.Run("train", "wait", "--timeout", "4m"); err != nil {
		r.t.Fatalf("%v\n%s", err, output)
	}
}

func (r *rig) row(branch string) queue.Row {
	rows := nodetest.Get[[]queue.Row](r, "train")
	if i := slices.IndexFunc(rows, func(row queue.Row) bool { return row.Branch == branch }); i >= 0 {
		return rows[i]
	}
	return queue.Row{}
}

// await waits until a branch is at a stage, for a reason.
func (r *rig) await(branch string, stage state.Stage, reason string) (row queue.Row) {
	r.t.Helper()
	testbin.Eventually(r.t, fmt.Sprintf("%s is %s: %s", branch, stage, reason), func() bool {
		row = r.row(branch)
		return row.State == stage && strings.Contains(row.Reason, reason)
	})
	return row
}

// landed checks that main holds these commits, in any order, and no others.
func (r *rig) landed(titles ...string) {
	r.t.Helper()
	got := strings.Split(r.remote.Titles(), ", ")
	if slices.Sort(got); strings.Join(got, ", ") != strings.Join(slices.Sorted(slices.Values(titles)), ", ") {
		r.t.Fatalf("main holds %q, want %q\n%s", got, titles, r.Fleet("train"))
	}
}

// atGate runs then while a check that start caused stands at the gate.
func (r *rig) atGate(start, then func()) {
	gate, reached := filepath.Join(r.signals, "gate"), filepath.Join(r.signals, "at-gate")
	_ = os.Remove(reached)
	r.Must(os.WriteFile(gate, nil, 0o600))
	start()
	testbin.Eventually(r.t, "a check is at the gate", func() bool { return testbin.Exists(reached) })
	then()
	r.Must(os.Remove(gate))
}
