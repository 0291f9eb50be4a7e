package steward_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/lead"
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

// A host is a machine whose tool is the stand-in, with the repository shop and the
// fleet shop. The stand-in lead obeys the lines of a chat message that start with @.
type host struct {
	nodetest.Machine
	t    *testing.T
	repo string
}

// newHost takes settings as keys and values.
func newHost(t *testing.T, name string, settings ...string) host {
	t.Helper()
	h := startHost(t, name, settings...)
	h.Fleet("init", "shop")
	h.sh(`git init -q --bare -b main remote.git && git init -q -b main shop && cd shop &&
		git config user.name Owner && git config user.email owner@example.com && echo shop >README &&
		git add . && git commit -qm first && git remote add origin ../remote.git && git push -qu origin main`)
	h.Fleet("repo", "add", h.repo, "--unconfined")
	return h
}

func startHost(t *testing.T, name string, settings ...string) host {
	t.Helper()
	stderr := filepath.Join(t.TempDir(), "stderr")
	t.Cleanup(func() { // after the node has stopped
		if text, _ := os.ReadFile(stderr); bytes.Contains(text, []byte("DATA RACE")) || bytes.Contains(text, []byte("panic")) {
			t.Error(string(text))
		}
	})
	h := host{Machine: nodetest.New(t, name), t: t}
	h.Env, h.repo = append(h.Env, "GORACE=atexit_sleep_ms=0", "TEST_STDERR="+stderr), filepath.Join(h.Dir, "shop")
	for pair := range slices.Chunk(append([]string{"agents.retry", "20ms", "agents.max", "8", "lead.bundle", "0", "notify.desktop", "false"}, settings...), 2) {
		h.Fleet("config", "set", pair[0], pair[1])
	}
	h.start()
	return h
}

// second pairs another machine, which has a clone of the repository.
func (h host) second() host {
	h.t.Helper()
	const name = "server"
	other := startHost(h.t, name)
	h.Must(h.Invite(other.Machine.Machine))
	other.sh("git clone -q " + filepath.Join(h.Dir, "remote.git") + " shop")
	other.Fleet("repo", "add", other.repo, "--unconfined")
	h.AwaitOutput(name, "hosts")
	other.AwaitOutput(h.Name, "hosts")
	return other
}

func (h host) start() {
	h.t.Helper()
	path := h.Env[slices.IndexFunc(h.Env, func(pair string) bool { return strings.HasPrefix(pair, "TEST_STDERR=") })]
	stderr, err := os.OpenFile(strings.TrimPrefix(path, "TEST_STDERR="), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	h.Must(err)
	defer stderr.Close()
	_, err = standin.Up(h.Machine.Machine, nil, stderr)
	h.Must(err)
}

func (h host) sh(script string) string {
	h.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = h.Dir, h.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// pipe runs a command with some input, and returns all that it printed.
func (h host) pipe(input string, args ...string) (string, int) {
	cmd := h.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return string(output), failure.ExitCode()
	}
	return string(output), 0
}

func (h host) mustPipe(input string, args ...string) string {
	h.t.Helper()
	output, code := h.pipe(input, args...)
	if code != 0 {
		h.t.Fatalf("fleet %s: exit %d: %s", strings.Join(args, " "), code, output)
	}
	return output
}

func get[T any](h host, args ...string) (result T) {
	h.t.Helper()
	h.Must(h.JSON(&result, args...))
	return result
}

type with = map[string]any

// call returns the line that makes a stand-in call a tool.
func call(tool string, input with) string {
	arguments, _ := json.Marshal(input)
	return "\n@call " + tool + " " + string(arguments)
}

// do has the lead call a tool, and returns its answer.
func (h host) do(tool string, input with) string {
	h.t.Helper()
	h.rest()
	replies := get[[]ops.ChatMessage](h, "chat", "do this"+call(tool, input), "--wait", "--timeout", "90")
	for _, reply := range replies {
		if reply.Voice == state.LeadVoice && reply.Topic == "" && reply.Text != "ok" {
			return reply.Text
		}
	}
	h.t.Fatalf("the lead said nothing of %s:\n%s", tool, h.Fleet("logs", "lead"))
	return ""
}

// spawn has the lead start a reader.
func (h host) spawn(name, prompt string, more ...with) string {
	h.t.Helper()
	input := with{"name": name, "prompt": prompt, "kind": "read"}
	for _, extra := range more {
		for key, value := range extra {
			input[key] = value
		}
	}
	return h.do("spawn_agent", input)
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

// until waits on the records themselves, which costs far less than a command.
func (h host) until(what string, holds func(*lead.Board) bool) (b *lead.Board) {
	h.t.Helper()
	var reader lead.Reader
	l, reached := h.ledger(), false
	defer func() {
		if !reached {
			log, _ := h.Run("logs", "lead")
			h.t.Log(log[max(0, len(log)-5000):])
		}
	}()
	testbin.Eventually(h.t, what, func() bool {
		h.Must(l.Refresh())
		b = reader.Read(l)
		return holds(b)
	})
	reached = true
	return b
}

// rest waits until the lead has finished the turns that it has been given.
func (h host) rest() *lead.Board {
	h.t.Helper()
	return h.until("the lead is at rest", func(b *lead.Board) bool { return b.Current() != nil && b.Current().AtRest() && len(b.Dealt()) == 0 })
}

func (h host) await(name string, phase state.Phase) {
	h.t.Helper()
	h.until(name+" is "+string(phase), func(b *lead.Board) bool {
		return slices.ContainsFunc(b.Work, func(w *lead.Work) bool {
			return w.Name == name && w.State == phase && (phase != state.Running || w.Requests[0].Receipt().State.Final())
		})
	})
}

// told returns each message that the lead's conversation has been sent. This must be its host.
func (h host) told() (messages []string) {
	h.t.Helper()
	current := lead.Read(h.ledger()).Current()
	if current == nil {
		return nil
	}
	data, _ := os.ReadFile(tasks.FilesOf(string(h.Home), "shop", current).Told())
	for line := range bytes.Lines(data) {
		var telling tasks.Telling
		if json.Unmarshal(line, &telling) == nil && telling.As == "message" {
			messages = append(messages, telling.Text)
		}
	}
	return messages
}

// hears waits for a message to the lead that holds some text, and returns it.
func (h host) hears(text string) (message string) {
	h.t.Helper()
	h.until("the lead is told "+text, func(*lead.Board) bool {
		messages := h.told()
		i := slices.IndexFunc(messages, func(m string) bool { return strings.Contains(m, text) })
		if i >= 0 {
			message = messages[i]
		}
		return i >= 0
	})
	return message
}

// need waits for something of a kind to wait on the person.
func (h host) need(kind state.NeedKind, saying string) (need ops.Need) {
	h.t.Helper()
	matches := func(n state.Need) bool { return n.Kind == kind && strings.Contains(n.Text, saying) }
	h.until("a "+string(kind)+" waits", func(b *lead.Board) bool {
		return slices.ContainsFunc(b.AllWaits(), func(w lead.Wait) bool { return matches(w.Need) })
	})
	needs := get[[]ops.Need](h, "needs")
	return needs[slices.IndexFunc(needs, func(n ops.Need) bool { return matches(n.Need) })]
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

func (h host) allTold() string { return strings.Join(h.told(), "\n") }

// A latch is a file that the stand-in, or a command, waits for.
type latch string

func (h host) latch() latch { return latch(filepath.Join(h.t.TempDir(), "latch")) }

func (l latch) open() { _ = os.WriteFile(string(l), nil, 0o600) }

func (l latch) tool() string { return "\n@gate " + string(l) + "\n" }

// holding returns the files under a directory that hold some text.
func holding(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}
