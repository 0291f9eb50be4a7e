package steward_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestABlankLeadTakesOverThreeTasks(t *testing.T) {
	t.Parallel()
	desk := newHost(t, "desk")
	server := desk.second()
	desk.Fleet("lead", "start")
	desk.do("open_order", with{"goal": "Export CSV", "why": "accounts", "done_when": "it is merged"})
	latch := standin.NewLatch(desk.t)
	for _, name := range []string{"api", "web", "docs"} {
		desk.spawn(name, latch.Tool()+"@say built", with{"on": "server"})
		desk.await(name, state.Running)
	}
	desk.do("message_agent", with{"name": "api", "text": "use semicolons"})
	desk.gate("make deploy", with{"on": "server"})
	desk.Fleet("claim", "--as", desk.join("peer"), "billing/**", "--why", "rewriting it")
	// It dies in a turn, with a message that it has taken and not acted on.
	desk.rest()
	desk.Fleet("chat", "also export XML\n@hold "+string(latch))
	server.until("the lead has the message", func(b *lead.Board) bool {
		return b.Current().Unfinished && len(b.Untold()) == 0 && contains(b.Chat[len(b.Chat)-1].Text, "XML")
	})
	server.AwaitOutput("billing", "claims")
	desk.Kill()

	server.Says(server.Fleet("lead", "start", "--fresh"), "on server", "epoch 2")
	server.Says(server.told()[0], "This conversation is blank", "desk offline", `export-csv "Export CSV"`, "export-csv running: api, web, docs",
		`lead > api`, `"use semicolons"`, `lead approval "make deploy"`, `Claims: peer "billing/**"`, "The person says: also export XML", "You have been started")
	server.Counts(server.told()[0], "The person says", 1)
	latch.Open()
	server.Says(server.spawn("api", latch.Tool()+"@say built", with{"on": "server"}), "nothing new was started")
	for _, name := range []string{"api", "web", "docs"} {
		server.hears("Agent " + name + " (finished)")
	}
	if b := server.rest(); len(b.Work) != 3 {
		t.Fatalf("want three tasks; got %d", len(b.Work))
	}
	server.need(lead.Approval, "make deploy")
}

func (h host) join(name string) string {
	h.Fleet("join", "--as", name)
	return name
}

func TestAnOldLeadReturnsFromAPartition(t *testing.T) {
	t.Parallel()
	desk := newHost(t, "desk", "lead.offline", "10ms")
	server := desk.second()
	desk.Fleet("lead", "start")
	desk.spawn("steady", standin.NewLatch(desk.t).Tool(), with{"on": "server"})
	desk.await("steady", state.Running)
	old := desk.rest().Current().Name
	server.until("the server has it all", func(b *lead.Board) bool { return len(b.Events()) == 0 && len(b.Chat) == len(desk.rest().Chat) })

	// The two are never up together, so neither hears of the other.
	desk.Must(desk.Down())
	server.Fleet("lead", "start")
	server.rest()
	server.Must(server.Down())
	standin.Start(desk.Machine)
	desk.Says(desk.spawn("stray", "@say ran", with{"on": "server"}), "stray: queued")
	desk.do("stop_agent", with{"name": "steady"})
	gate := desk.gate("touch ran", with{"on": "server"})
	desk.until("the lead is to hear that the server is away", func(b *lead.Board) bool {
		return contains(desk.allTold(), "Machine server has been out of reach") || slices.ContainsFunc(b.Untold(), func(e lead.Event) bool { return e.Prompt == "lead.event.offline" })
	})
	desk.Fleet("chat", "think\n@sh test $FLEET_MACHINE = server || exec sleep 600")
	desk.hears("think")

	standin.Start(server.Machine)
	server.Says(server.hears("Agent stray (never run)"), state.StaleLead)
	desk.until("the old lead has been stopped", func(b *lead.Board) bool {
		return slices.ContainsFunc(b.Leads, func(t *state.Task) bool { return t.Name == old && t.Cleaned })
	})
	server.until("the stop is refused, and the command too", func(b *lead.Board) bool {
		steady := b.Work[0]
		last := steady.Requests[len(steady.Requests)-1]
		return last.Verb == state.Stop && last.Receipt().Detail == state.StaleLead && steady.State != state.Stopped && len(b.Gates) == 1 && b.Gates[0].State == state.GateRefused
	})
	desk.Refuses("no longer waits", "approve", gate)
	server.hears("The person says: think") // the old lead never finished with it
	for _, h := range []host{desk, server} {
		if status := nodetest.Get[ops.Lead](h, "lead", "status"); status.Epoch != 2 || status.Machine != "server" {
			t.Fatalf("%s takes the lead for %+v", h.Name, status)
		}
		testbin.Eventually(t, "the card is the server's, with no conflict copy", func() bool {
			card, _ := os.ReadFile(h.Path("shop/agents/lead.yml"))
			copies, _ := filepath.Glob(h.Path("shop/agents/*.sync-conflict-*"))
			return contains(string(card), "machine: server") && len(copies) == 0
		})
	}
}

func TestAMachineThatHasJustStartedIsNotPassedOver(t *testing.T) {
	t.Parallel()
	desk := newHost(t, "desk")
	server := desk.second()
	desk.Fleet("lead", "start")
	server.until("the server knows of the lead", func(b *lead.Board) bool { return b.Office.Held() })
	desk.Must(desk.Down())
	server.Env = append(server.Env, "STANDIN_PROBE_TIME=1s")
	for _, args := range [][]string{{"spawn", "w", "--repo", "shop", "--kind", "read", "--prompt", "x"}, {"lead", "start"}} {
		server.Must(server.Down())
		standin.Start(server.Machine)
		if started := nodetest.Get[struct{ Machine string }](server, args...); started.Machine != "server" {
			t.Errorf("fleet %s picked %s, which is offline", args[0], started.Machine)
		}
	}
}
