package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/web/browser"
)

// The tests share one Chromium, in which each browser is a profile of its own.
var chromium struct {
	sync.Once
	context.Context
	err  error
	quit func()
}

func TestMain(m *testing.M) {
	standin.MainWith(play)
	m.Run()
	if chromium.quit != nil {
		chromium.quit()
	}
}

func needChromium(t *testing.T) context.Context {
	program := testbin.Need(t, browser.Program)
	chromium.Do(func() {
		dir, err := os.MkdirTemp("", "chromium")
		if chromium.err = err; err != nil {
			return
		}
		var quit func()
		if chromium.Context, quit, chromium.err = browser.Launch(program, dir); chromium.err == nil {
			chromium.quit = func() {
				quit()
				_ = os.RemoveAll(dir)
			}
		}
	})
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	return chromium.Context
}

// play obeys, except as a reviewer, who approves, and in a draft's chat.
func play(turn *fake.Turn) {
	switch text := turn.Messages[0].Text; {
	case turn.Run.Spec.Kind == harness.Review:
		standin.Call(turn, "report", `{"result": "approve", "summary": "It reads well", "findings": [{"text": "One nit"}]}`)
	case !turn.Run.Spec.Fragments:
		standin.Obey(turn)
	case strings.Contains(text, "take your time"):
		turn.Say("Thinking it over.")
		<-turn.Context.Done()
	default:
		d := definition.Blank()
		d.Name, d.Description, d.Instructions = "scribe", "Sums up the day", "Be brief."
		d.Triggers = []definition.Trigger{{Type: definition.Cron, Schedule: "0 0 29 2 *", Message: "Sum up\n@say summed up"}}
		turn.Say("Here is a **draft**.\n```json\n" + d.JSON() + "\n```")
	}
}

// A rig is a machine that serves the page of a fleet, shop.
type rig struct {
	nodetest.Machine
	t      *testing.T
	server *browser.Server
}

// newRig has no node.
func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{Machine: nodetest.New(t, "laptop"), t: t}
	r.ConfigureForWork("agents.max", "8")
	r.Fleet("init", "shop")
	r.Env = append(r.Env, "FLEET_DIR="+r.Path("shop"))
	return r
}

// newWorkingRig takes work in the repository shop, whose train has a check.
func newWorkingRig(t *testing.T, check string) *rig {
	needChromium(t)
	r := newRig(t)
	if check != "" {
		r.Shell(fmt.Sprintf("mkdir -p shop/.fleet && echo 'check: %s' >shop/.fleet/train.yml", check))
	}
	checkout, _ := r.MakeRepo()
	standin.Start(r.Machine)
	r.Fleet("repo", "add", checkout, "--unconfined")
	return r
}

func (r *rig) serve(flags ...string) {
	server, err := browser.Serve(r.Machine.Machine, flags...)
	r.Must(err)
	r.server = server
	r.t.Cleanup(server.Kill)
}

// serveToStay takes a port that nothing else will, for a server that restarts.
func (r *rig) serveToStay() {
	address, err := scratch.FreeAddress()
	r.Must(err)
	r.serve("--listen", address)
}

func (r *rig) spawn(name, script string, flags ...string) {
	r.Fleet(append([]string{"spawn", name, "--repo", "shop", "--prompt", "Work\n" + script}, flags...)...)
}

// call returns the line that has the stand-in use a tool. Its arguments are keys and values.
func call(tool string, arguments ...string) string {
	object := map[string]string{}
	for i := 0; i < len(arguments); i += 2 {
		object[arguments[i]] = arguments[i+1]
	}
	text, _ := json.Marshal(object)
	return "\n@call " + tool + " " + string(text) + "\n"
}
