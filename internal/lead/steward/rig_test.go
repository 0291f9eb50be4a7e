package steward_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/lead"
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
	h.MakeRepo()
	h.Fleet("repo", "add", h.repo, "--unconfined")
	return h
}

func startHost(t *testing.T, name string, settings ...string) host {
	t.Helper()
	h := host{Machine: nodetest.New(t, name), t: t}
	h.repo = filepath.Join(h.Dir, "shop")
	h.ConfigureForWork(append([]string{"agents.retry", "20ms", "agents.max", "8", "lead.bundle", "0"}, settings...)...)
	standin.Start(h.Machine)
	return h
}

// second pairs another machine, which has a clone of the repository.
func (h host) second() host {
	h.t.Helper()
	const name = "server"
	other := startHost(h.t, name)
	h.Must(h.Invite(other.Machine.Machine))
	other.Shell("git clone -q " + filepath.Join(h.Dir, "remote.git") + " shop")
	other.Fleet("repo", "add", other.repo, "--unconfined")
	h.AwaitOutput(name+": ", "machines")
	other.AwaitOutput(h.Name+": ", "machines")
	return other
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
	replies := nodetest.Get[[]ops.ChatMessage](h, "chat", "do this"+call(tool, input), "--wait", "--timeout", "90")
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
		maps.Copy(input, extra)
	}
	return h.do("spawn_agent", input)
}

// until waits on the records themselves, which costs far less than a command.
func (h host) until(what string, holds func(*lead.Board) bool) (b *lead.Board) {
	h.t.Helper()
	var reader lead.Reader
	l, reached := h.Ledger("shop"), false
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
	l := h.Ledger("shop")
	current := lead.Read(l).Current()
	if current == nil {
		return nil
	}
	told, _, err := tasks.ReadTold(l, current)
	h.Must(err)
	for _, telling := range told {
		if telling.As == tasks.AsMessage {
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
	needs := nodetest.Get[[]ops.Need](h, "needs")
	return needs[slices.IndexFunc(needs, func(n ops.Need) bool { return matches(n.Need) })]
}

func (h host) allTold() string { return strings.Join(h.told(), "\n") }
