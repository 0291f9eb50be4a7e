package runner_test

import (
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
)

func TestSteers(t *testing.T) {
	t.Parallel()
	newHost(t, "a").cases(map[string]func(host){
		"one during a step arrives before the next": func(h host) {
			g := h.busy("steps", "@say step three")
			id := h.hand("steps", "@say on it", "--key", "k")
			h.Says(h.Fleet("steers", "steps"), id, "queued", "waits for a until")
			g.Open()
			h.Says(h.Fleet("steer", "steps", "@say on it", "--key", "k", "--wait"), "queued", "delivered: followed a tool", "acknowledged", "> on it")
			h.await("steps", state.Done)
			h.Says(h.log("steps"), "Steer from the person", "agent: on it", "agent: step three")
			h.Counts(h.log("steps"), "Steer from", 1)
			h.Refuses("needs a new key", "steer", "steps", "other", "--key", "k")
			if reports := h.outcomes("steps", state.Finished); len(reports[0].For) != 2 {
				h.t.Fatalf("one report ends both instructions: %+v", reports)
			}
		},
		"now stops the step and drops nothing": func(h host) {
			h.busy("now", "@say step three")
			first := h.hand("now", "@say first")
			h.Says(h.Fleet("steer", "now", "@say second", "--now", "--wait"), "delivered: cut a tool short", "acknowledged")
			h.receipt("now", first, state.Acknowledged)
			h.await("now", state.Done)
			h.Says(h.log("now"), "agent: first", "agent: second")
			h.Counts(h.log("now"), "agent: step three", 0)
			h.outcomes("now", state.Finished)
		},
		"a finished agent continues its conversation": func(h host) {
			h.spawn("again", "@say one")
			session := h.await("again", state.Done).Session
			h.Says(h.Fleet("steer", "again", "@say two", "--wait"), "delivered: opened a turn", "> two")
			if got := h.await("again", state.Done).Session; got != session {
				h.t.Fatalf("the conversation changed from %s to %s", session, got)
			}
			if reports := h.outcomes("again", state.Finished, state.Finished); reports[0].Text != "one" || reports[1].Text != "two" {
				h.t.Fatalf("%+v", reports)
			}
		},
		"one with no reply is not acknowledged": func(h host) {
			h.spawn("mute", "hello")
			h.await("mute", state.Done)
			output, code := h.Pipe("", "steer", "mute", "@sh true", "--wait")
			if h.Says(output, "delivered", "not acknowledged"); code != 1 {
				h.t.Fatalf("exit %d", code)
			}
		},
		"withdrawn only while queued": func(h host) {
			g := h.busy("taken-back", "@say end")
			id := h.hand("taken-back", "@say never")
			h.Says(h.Fleet("steer", "withdraw", id[:8]), "withdrawn")
			late := h.hand("taken-back", "@say seen")
			g.Open()
			h.await("taken-back", state.Done)
			h.Refuses("too late", "steer", "withdraw", late)
			h.Counts(h.log("taken-back"), "agent: never", 0)
			h.outcomes("taken-back", state.Finished)
		},
		"one that the tool took and dropped goes in on resume": func(h host) {
			g := standin.NewLatch(h.t)
			h.spawn("dropped", "@say begun\n"+g.Hold()+"@die boom")
			h.begun("dropped")
			id := h.hand("dropped", "@say got it")
			g.Open()
			h.Says(h.receipt("dropped", id, state.Acknowledged).Detail, "got it")
			h.await("dropped", state.Done)
			h.Counts(h.log("dropped"), "agent: got it", 1)
		},
		"a task that has not started refuses": func(h host) {
			h.busy("before", "")
			h.spawn("behind", "hello", "--after", "before")
			h.Refuses("has not started (waits for before)", "steer", "behind", "hello")
			h.Refuses("did you mean behind?", "steer", "behnd", "hello")
		},
		"the limit is in characters": func(h host) {
			h.spawn("long", "hello")
			h.await("long", state.Done)
			h.Refuses("the limit is 20000", "steer", "long", strings.Repeat("x", 20001))
			h.Refuses("needs some text", "steer", "long", " ")
			text := strings.Repeat("𝄞", 20000)
			if h.Fleet("steer", "long", text, "--wait"); nodetest.Get[[]ops.Steer](h, "steers", "long")[0].Text != text {
				h.t.Fatal("the text changed")
			}
			h.Says(h.log("long"), text)
		},
	})
}

func TestASteerExpires(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a", "steer.expiry", "300ms")
	g := h.busy("slow", "@say end")
	output, code := h.Pipe("", "steer", "slow", "@say too late", "--wait")
	if h.Says(output, "queued", "expired"); code != 1 {
		t.Fatalf("exit %d", code)
	}
	g.Open()
	h.await("slow", state.Done)
	h.Counts(h.log("slow"), "agent: too late", 0)
	h.outcomes("slow", state.NeverRun, state.Finished)
}
