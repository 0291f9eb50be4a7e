package runner_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/ledger"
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
	stderr       *lockedBuffer
}

type lockedBuffer struct {
	sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.buffer.Write(data)
}

// newHost starts a node whose tool is the stand-in. settings are keys and values.
func newHost(t *testing.T, name string, settings ...string) host {
	t.Helper()
	h := host{t: t, stderr: &lockedBuffer{}}
	t.Cleanup(func() { // after the node has stopped
		h.stderr.Lock()
		defer h.stderr.Unlock()
		if text := h.stderr.buffer.String(); strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic") {
			t.Error(text)
		}
	})
	h.Machine = nodetest.New(t, name)
	h.Env = append(h.Env, "GORACE=atexit_sleep_ms=0", "CARGO_BUILD_JOBS=the-users")
	for pair := range slices.Chunk(append([]string{"agents.retry", "20ms", "agents.max", "50"}, settings...), 2) {
		h.Fleet("config", "set", pair[0], pair[1])
	}
	h.start()
	h.Fleet("init", "shop")
	h.makeRepo()
	h.Fleet("repo", "add", h.repo, "--unconfined")
	return h
}

func (h host) start() {
	h.t.Helper()
	_, err := standin.Up(h.Machine.Machine, nil, h.stderr)
	h.Must(err)
}

func (h *host) makeRepo() {
	h.repo, h.remote = filepath.Join(h.Dir, "shop"), filepath.Join(h.Dir, "remote.git")
	h.sh(h.Dir, `git init -q --bare -b main remote.git && git init -q -b main shop && cd shop &&
		git config user.name Owner && git config user.email owner@example.com &&
		echo shop >README && git add . && git commit -qm first && git remote add origin ../remote.git && git push -qu origin main`)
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

func (h host) sh(dir, script string) string {
	h.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = dir, h.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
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

func get[T any](h host, args ...string) (result T) {
	h.t.Helper()
	h.Must(h.JSON(&result, args...))
	return result
}

func (h host) task(name string) ops.Task {
	h.t.Helper()
	return get[[]ops.Task](h, "tasks", name)[0]
}

// until waits on the records themselves, which costs far less than a command.
func (h host) until(what, name string, holds func(*state.Task) bool) (task *state.Task) {
	h.t.Helper()
	l := h.ledger()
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

func (h host) ledger() *ledger.Ledger {
	h.t.Helper()
	fleet, err := fleetfs.Open(h.Path("shop"))
	h.Must(err)
	h.t.Cleanup(func() { _ = fleet.Close() })
	l, err := ledger.Open(fleet, string(h.Home))
	h.Must(err)
	return l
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

// A gate is a file that the stand-in waits for.
type gate string

func (h host) gate() gate { return gate(filepath.Join(h.t.TempDir(), "gate")) }

func (g gate) open() { _ = os.WriteFile(string(g), nil, 0o600) }

// tool and hold return the line that makes the stand-in wait for the gate.
func (g gate) tool() string { return "@gate " + string(g) + "\n" }
func (g gate) hold() string { return "@hold " + string(g) + "\n" }

// busy starts a reader, and returns once it is in a tool that the gate ends.
func (h host) busy(name, then string, flags ...string) gate {
	h.t.Helper()
	g := h.gate()
	h.spawn(name, g.tool()+then, flags...)
	h.begun(name)
	return g
}

func (h host) begun(name string) {
	h.t.Helper()
	h.until("has begun", name, func(t *state.Task) bool { return t.Requests[0].Receipt().State == state.Acknowledged })
}

func (h host) steer(name, text string, flags ...string) string {
	h.t.Helper()
	return get[ops.Steer](h, append([]string{"steer", name, text}, flags...)...).ID
}

// hand steers a busy agent, and returns once its tool has the steer.
func (h host) hand(name, text string, flags ...string) string {
	h.t.Helper()
	id := h.steer(name, text, flags...)
	told := tasks.FilesOf(string(h.Home), "shop", h.ledger().Task(name)).Told()
	testbin.Eventually(h.t, "the tool has "+text, func() bool { return fileHas(told, text) })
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
	reports := get[[]ops.Report](h, "reports", name)
	if !slices.EqualFunc(reports, want, func(r ops.Report, o state.Outcome) bool { return r.Outcome == o }) {
		h.t.Fatalf("want the reports %q; got %+v", want, reports)
	}
	return reports
}

func (h host) needs(name string, flags ...string) []ops.Need {
	h.t.Helper()
	return slices.DeleteFunc(get[[]ops.Need](h, append([]string{"needs"}, flags...)...), func(n ops.Need) bool { return n.Task != name })
}

func (h host) says(text string, wanted ...string) {
	h.t.Helper()
	rest := text
	for _, want := range wanted {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			h.t.Fatalf("want %q, in order; %q is missing from:\n%s", wanted, want, text)
		}
	}
}

func (h host) counts(text, part string, want int) {
	h.t.Helper()
	if got := strings.Count(text, part); got != want {
		h.t.Fatalf("want %q %d times, not %d, in:\n%s", part, want, got, text)
	}
}

// exit runs a command, and returns its output and its exit code.
func (h host) exit(args ...string) (string, int) {
	output, err := h.Run(args...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return output, failure.ExitCode()
	}
	return output, 0
}
