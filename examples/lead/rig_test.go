//go:build linux

package lead_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestMain(m *testing.M) { fleettest.Main(m) }

// A machine runs the built fleetd, with agents confined as they are by default.
type machine struct {
	nodetest.Machine
	t             *testing.T
	claude, codex *fleettest.Model
}

// twoMachines pairs a laptop that has Codex with a desktop that has both tools.
// Each has a clone of the repository shop.
func twoMachines(t *testing.T) (laptop, desktop machine) {
	for name, m := range map[string]*machine{"laptop": &laptop, "desktop": &desktop} {
		user := fleettest.NewMachine(t, name)
		if *m = (machine{t: t, codex: user.InstallCodex()}); name == "desktop" {
			m.claude = user.InstallClaude()
		}
		m.Machine = nodetest.New(t, name)
		m.Adopt(user)
		m.ConfigureForWork("agents.max", "6", "profiles.default.tool", "codex", "lead.quiet-completions", "true")
	}
	nodetest.Pair("shop", laptop.Machine, desktop.Machine)
	laptop.Shell(`mkdir -p shop/.fleet && echo 'check: "! grep -r FIXME --include=*.txt ."' >shop/.fleet/train.yml`)
	_, remote := laptop.MakeRepo()
	desktop.Shell("git clone -q " + remote + " shop")
	for _, m := range []machine{laptop, desktop} {
		m.Fleet("repo", "add", filepath.Join(m.Dir, "shop"))
	}
	laptop.AwaitOutput("claude-code", "machines")
	t.Cleanup(func() {
		if t.Failed() {
			for _, args := range [][]string{{"logs", "lead"}, {"tasks"}, {"train"}} {
				output, _ := desktop.Run(args...)
				t.Log(output[max(0, len(output)-4000):])
			}
		}
	})
	return laptop, desktop
}

// person runs a command as the person, who types input at any prompt.
func (m machine) person(input string, args ...string) string {
	m.t.Helper()
	output := m.MustPipe(input, args...)
	m.t.Logf("%s$ fleet %s\n%s", m.Name, strings.Join(args, " "), output)
	return output
}

func (m machine) need(kind state.NeedKind) (id string) {
	m.t.Helper()
	testbin.Eventually(m.t, "a "+string(kind)+" waits", func() bool {
		needs := nodetest.Get[[]ops.Need](m, "needs")
		i := slices.IndexFunc(needs, func(n ops.Need) bool { return n.Kind == kind })
		if i >= 0 {
			id = needs[i].ID
		}
		return i >= 0
	})
	return id
}

type with = map[string]any

func tool(name string, input with) fleettest.Step { return fleettest.MCP("fleet", name, input) }

// A turn is one of the lead's, which the test plays step by step.
type turn struct {
	model   *fleettest.Model
	request *fleettest.Request
}

// woken waits for the turn in which the lead is told some things. Of any turn
// before that, it has nothing to say.
func woken(model *fleettest.Model, told ...string) *turn {
	for {
		request := model.Next("This conversation is blank")
		if request.Contains(told...) {
			return &turn{model, request}
		}
		request.Answer(fleettest.Say("(quiet)"))
	}
}

// do takes a step, and checks what it returned.
func (t *turn) do(step fleettest.Step, returned ...string) {
	t.request.Answer(step)
	t.request = t.model.Next("This conversation is blank").Expect(returned...)
}

func (t *turn) say(text string) { t.request.Answer(fleettest.Say(text)) }
