//go:build linux

package lead_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/confine"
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
	if err := confine.Check(); err != nil {
		testbin.Missing(t, "a sandbox: "+err.Error())
	}
	for name, m := range map[string]*machine{"laptop": &laptop, "desktop": &desktop} {
		user := fleettest.NewMachine(t, name)
		if *m = (machine{t: t, codex: user.InstallCodex()}); name == "desktop" {
			m.claude = user.InstallClaude()
		}
		m.Machine = nodetest.New(t, name)
		m.Env = append(m.Env, user.Environ()...)
		for pair := range slices.Chunk([]string{"agents.max", "6", "profiles.default.tool", "codex", "lead.quiet-completions", "true", "notify.desktop", "false"}, 2) {
			m.Fleet("config", "set", pair[0], pair[1])
		}
	}
	nodetest.Pair("shop", laptop.Machine, desktop.Machine)
	remote := filepath.Join(t.TempDir(), "shop.git")
	laptop.sh(`git init -q --bare -b main ` + remote + ` && git init -q -b main shop && cd shop && mkdir .fleet &&
		echo 'check: "! grep -r FIXME --include=*.txt ."' >.fleet/train.yml && echo 'A shop' >README && git add . &&
		git -c user.name=Owner -c user.email=owner@example.com commit -qm first && git remote add origin ` + remote + ` && git push -qu origin main`)
	desktop.sh("git clone -q " + remote + " shop")
	for _, m := range []machine{laptop, desktop} {
		m.Fleet("repo", "add", filepath.Join(m.Dir, "shop"))
	}
	laptop.AwaitOutput("claude-code", "hosts")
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

func (m machine) sh(script string) string {
	m.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

// person runs a command as the person, who types input at any prompt.
func (m machine) person(input string, args ...string) string {
	m.t.Helper()
	cmd := m.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if m.t.Logf("%s$ fleet %s\n%s", m.Name, strings.Join(args, " "), output); err != nil {
		m.t.Fatal(err)
	}
	return string(output)
}

func (m machine) need(kind state.NeedKind) (id string) {
	m.t.Helper()
	testbin.Eventually(m.t, "a "+string(kind)+" waits", func() bool {
		var needs []ops.Need
		m.Must(m.JSON(&needs, "needs"))
		i := slices.IndexFunc(needs, func(n ops.Need) bool { return n.Kind == kind })
		if i >= 0 {
			id = needs[i].ID
		}
		return i >= 0
	})
	return id
}

func (m machine) filesHolding(text string) (paths []string) {
	_ = filepath.WalkDir(m.Dir, func(path string, entry os.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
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
