package runner_test

import (
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestMain(m *testing.M) {
	standin.Main()
	fleettest.Main(m)
}

// A host is a machine that takes work in the repository shop, in the fleet shop.
type host struct {
	nodetest.Machine
	t            *testing.T
	repo, remote string
}

// newHost starts a node whose tool is the stand-in. settings are keys and values.
func newHost(t *testing.T, name string, settings ...string) host {
	t.Helper()
	h := host{Machine: nodetest.New(t, name), t: t}
	h.Env = append(h.Env, "CARGO_BUILD_JOBS=the-users")
	h.ConfigureForWork(append([]string{"agents.retry", "20ms", "agents.max", "50"}, settings...)...)
	standin.Start(h.Machine)
	h.Fleet("init", "shop")
	h.repo, h.remote = h.MakeRepo()
	h.Fleet("repo", "add", h.repo, "--unconfined")
	return h
}

// in returns the host for a subtest.
func (h host) in(t *testing.T) host {
	h.t, h.Machine = t, h.For(t)
	return h
}

// cases runs subtests side by side on one host.
func (h host) cases(all map[string]func(host)) {
	var running sync.WaitGroup
	for name, run := range all {
		running.Go(func() { h.t.Run(name, func(t *testing.T) { run(h.in(t)) }) })
	}
	running.Wait()
}

// spawn starts a reader, unless the flags say otherwise.
func (h host) spawn(name, prompt string, flags ...string) {
	h.t.Helper()
	h.Fleet(append([]string{"spawn", name, "--repo", "shop", "--kind", "read", "--prompt", prompt}, flags...)...)
}

func (h host) write(name, prompt string, flags ...string) {
	h.t.Helper()
	h.spawn(name, prompt, append(flags, "--kind", "write")...)
}

const commit = "@sh echo $FLEET_AS >>$FLEET_AS.txt && git add . && git commit -qm work\n"

func (h host) task(name string) ops.Task {
	h.t.Helper()
	return nodetest.Get[[]ops.Task](h, "tasks", name)[0]
}

// until waits on the records themselves, which costs far less than a command.
func (h host) until(what, name string, holds func(*state.Task) bool) (task *state.Task) {
	h.t.Helper()
	l := h.Ledger("shop")
	defer func() {
		if h.t.Failed() && task != nil {
			log, _ := h.Run("logs", name)
			h.t.Logf("%s: %+v\n%s", name, task.Status, log)
		}
	}()
	seen := -1
	testbin.Eventually(h.t, name+" "+what, func() bool {
		h.Must(l.Refresh())
		count := l.Count(state.TaskSubject(name))
		if count == seen {
			return false
		}
		seen, task = count, l.Task(name)
		return task != nil && holds(task)
	})
	return task
}

// await waits for a task to be in a state, with all its requests dealt with.
func (h host) await(name string, phase state.Phase) *state.Task {
	h.t.Helper()
	return h.until("is "+string(phase), name, func(t *state.Task) bool {
		return t.State == phase && (t.AtRest() || !phase.Closed() && phase != state.Idle)
	})
}

func (h host) log(name string) string { return h.Fleet("logs", name) }

// told returns the record of every word that a task's runs were sent.
func (h host) told(task *state.Task) string {
	data, err := os.ReadFile(tasks.FilesOf(string(h.Home), "shop", task).Told())
	h.Must(err)
	return string(data)
}

func (h host) awaitLog(name, text string) {
	h.t.Helper()
	h.AwaitOutput(text, "logs", name)
}

// busy starts a reader, and returns once it is in a tool that the gate ends.
func (h host) busy(name, then string, flags ...string) standin.Latch {
	h.t.Helper()
	g := standin.NewLatch(h.t)
	h.spawn(name, g.Tool()+then, flags...)
	h.begun(name)
	return g
}

func (h host) begun(name string) {
	h.t.Helper()
	h.until("has begun", name, func(t *state.Task) bool { return t.Requests[0].Receipt().State == state.Acknowledged })
}

func (h host) steer(name, text string, flags ...string) string {
	h.t.Helper()
	return nodetest.Get[ops.Steer](h, append([]string{"steer", name, text}, flags...)...).ID
}

// hand steers a busy agent, and returns once its tool has the steer.
func (h host) hand(name, text string, flags ...string) string {
	h.t.Helper()
	id := h.steer(name, text, flags...)
	told := tasks.FilesOf(string(h.Home), "shop", h.Ledger("shop").Task(name)).Told()
	testbin.Eventually(h.t, "the tool has "+text, func() bool { return testbin.FileHolds(told, text) })
	return id
}

func (h host) receipt(name, id string, delivery state.Delivery) state.Receipt {
	h.t.Helper()
	return h.until("has a steer that is "+string(delivery), name, func(t *state.Task) bool {
		return t.Request(id) != nil && t.Request(id).Receipt().State == delivery
	}).Request(id).Receipt()
}

// outcomes checks a task's reports, and returns them.
func (h host) outcomes(name string, want ...state.Outcome) []ops.Report {
	h.t.Helper()
	reports := nodetest.Get[[]ops.Report](h, "tasks", "--reports", name)
	if !slices.EqualFunc(reports, want, func(r ops.Report, o state.Outcome) bool { return r.Outcome == o }) {
		h.t.Fatalf("want the reports %q; got %+v", want, reports)
	}
	return reports
}

func (h host) needs(name string, flags ...string) []ops.Need {
	h.t.Helper()
	return slices.DeleteFunc(nodetest.Get[[]ops.Need](h, append([]string{"needs"}, flags...)...), func(n ops.Need) bool { return n.Task != name })
}
