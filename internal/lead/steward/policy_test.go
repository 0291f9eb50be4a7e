package steward_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
)

func TestTurnLimitAndLighterModel(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop", "lead.turns", "2", "lead.light-model", "small")
	h.Refuses("1 to 50", "config", "set", "lead.turns", "51")
	h.Refuses("0 to 300", "config", "set", "lead.bundle", "301")
	h.Fleet("lead", "start", "--model", "large")
	latches := []standin.Latch{standin.NewLatch(h.t), standin.NewLatch(h.t), standin.NewLatch(h.t)}
	for i, latch := range latches {
		h.spawn(fmt.Sprint("w", i), latch.Tool()+"@say result")
	}
	for i, latch := range latches[:2] {
		latch.Open()
		h.hears(fmt.Sprintf("Agent w%d (finished)", i))
		if model := h.rest().Current().Model; model != "small" {
			t.Fatalf("a routine turn ran on %q", model)
		}
	}
	h.need(lead.Paused, "2 turns in a row")
	latches[2].Open()
	h.await("w2", state.Done)
	h.Fleet("chat", "--from", "ci", "no word from the person")
	h.Kill()
	standin.Start(h.Machine)
	if status := nodetest.Get[ops.Lead](h, "lead", "status"); !status.Paused || status.Untold != 2 || status.TurnsInARow != 2 {
		t.Fatalf("want it paused, with two events untold; got %+v", status)
	}
	h.Fleet("chat", "carry on", "--wait")
	h.Says(h.hears("carry on"), "Agent w2 (finished)", "Input from ci")
	if model := h.rest().Current().Model; model != "large" {
		t.Fatalf("the person's turn ran on %q", model)
	}
	h.Counts(h.Fleet("chat", "--history"), "turns in a row", 1)
	h.Says(h.Fleet("needs"), "nothing waits")
	for i := range latches {
		h.Counts(h.allTold(), fmt.Sprintf("Agent w%d (finished)", i), 1)
	}
}

func TestALeadThatFailsSaysSoAndLosesNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop", "agents.max", "1")
	h.Fleet("lead", "start")
	latch := standin.NewLatch(h.t)
	h.spawn("w", latch.Tool()+"@say result") // it takes the only slot, which the lead does not need
	h.Refuses("the lead did not answer", "chat", "try\n@fail not_logged_in", "--wait")
	h.AwaitOutput("The lead has stopped on laptop", "chat", "--history")
	latch.Open()
	h.await("w", state.Done)
	h.Fleet("chat", "I have logged in", "--wait")
	h.Says(h.hears("I have logged in"), "Agent w (finished)")

	// A conversation that cannot go on begins blank, from the chat and the digest.
	h.do("decide", with{"decision": "Use tabs"})
	h.Fleet("switch", nodetest.Get[ops.Lead](h, "lead", "status").Task, "--tool", "understudy")
	h.until("it starts blank", func(*lead.Board) bool {
		return len(slices.DeleteFunc(h.told(), func(m string) bool {
			return !contains(m, "This conversation is blank", `"I have logged in"`, `"Use tabs"`)
		})) == 1
	})
}

func TestAutoPilot(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop", "lead.auto-pilot", "true")
	h.Fleet("lead", "start")
	h.spawn("safe", call("ask_lead", with{"question": "Tabs or spaces?", "recommendation": "tabs"}))
	h.AwaitOutput("Answer from auto-pilot to your question", "logs", "safe")
	h.Says(h.Fleet("chat", "--history"), `Auto-pilot answered safe. It asked "Tabs or spaces?", and got its own recommendation: "tabs"`)
	h.Says(h.hears("Agent safe (finished)"), `answered by auto-pilot: "tabs"`)
	h.Counts(h.allTold(), "Agent safe asks", 0)

	h.spawn("grave", call("ask_lead", with{"question": "Shall I drop the users table?", "recommendation": "yes"}))
	h.spawn("flagged", call("ask_lead", with{"question": "Go ahead with it?", "recommendation": "yes", "irreversible": true}))
	h.hears("Agent grave asks")
	h.hears("Agent flagged asks")
	h.do("answer_agent", with{"name": "grave", "text": "no"})
	h.AwaitOutput("Answer from lead", "logs", "grave")

	// The stand-in reviewer sees the plan as data, so the test gives its verdict.
	for name, verdict := range map[string]string{"good": "approve", "bad": "block"} {
		h.spawn(name, "\n@ask plan Add a route for "+name)
		reviewer := h.until("a reviewer has read the plan", func(b *lead.Board) bool { return reviewerOf(b, name) != nil && !reviewerOf(b, name).Open() })
		h.Says(h.do("message_agent", with{"name": reviewerOf(reviewer, name).Name, "text": "approve it"}), "not yours to direct")
		h.need(state.Plan, name)
		h.Fleet("steer", reviewerOf(reviewer, name).Name, call("report", with{"result": verdict, "summary": "it is " + name}))
	}
	h.AwaitOutput("answered {Allow:true", "logs", "good")
	h.AwaitOutput("answered {Allow:false Text:it is bad", "logs", "bad")
	h.AwaitOutput("Auto-pilot had the plan of bad reviewed by another agent, and sent it back", "chat", "--history")

	h.spawn("wiper", "\n@ask plan Delete the backups")
	h.spawn("asker", "\n@ask permission Read a file")
	h.need(state.Plan, "Delete")
	h.need(state.Permission, "Read a file")
	h.Says(h.do("answer_agent", with{"name": "asker", "text": "allow"}), "only the person can answer")
	if b := h.rest(); reviewerOf(b, "Delete") != nil || len(nodetest.Get[[]ops.Need](h, "needs")) < 2 {
		t.Fatal("auto-pilot took up something destructive, or a permission")
	}
}

func reviewerOf(b *lead.Board, plan string) *lead.Work {
	for _, work := range b.Work {
		if work.Spawn.Brief == lead.PlanBrief && contains(work.Spawn.Prompt, plan) {
			return work
		}
	}
	return nil
}

func TestOperatorAsksFirst(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop")
	h.Refuses("leave out --repo", "lead", "start", "--operator", "--repo", "shop")
	h.Says(h.Fleet("lead", "start", "--operator"), "operator: ")
	confirm := func(saying, answer string) {
		t.Helper()
		h.Fleet("answer", h.need(lead.Confirmation, saying).ID, answer)
	}
	work := standin.NewLatch(h.t).Tool()
	h.Says(h.spawn("w", work), "name the repository")
	h.Says(h.spawn("w", work, with{"repo": "shop", "kind": "write"}), "not done yet")
	h.Says(h.Fleet("chat", "--history"), "[waits on you]", "Start w on laptop, to write in shop with stand-in:", "yes|no")
	h.Fleet("chat", "--from", "ci", "yes", "--wait")
	h.Refuses("yes alone", "answer", h.need(lead.Confirmation, "Start w").ID, "yes but later")
	h.Refuses(`no task "w"`, "tasks", "w")
	confirm("Start w", "no too costly")
	h.Says(h.hears("Declined"), `"too costly"`)
	h.Refuses(`no task "w"`, "tasks", "w")

	h.spawn("w", work, with{"repo": "shop", "kind": "write"})
	h.Says(h.Fleet("chat", "Go!", "--wait"), "lead  ")
	h.hears("Confirmed, and done")
	h.await("w", state.Running)
	if !h.rest().Work[0].Spawn.NoTrain {
		t.Fatal("an operator's writer would board the train")
	}

	h.do("memo", with{"text": "mind the linter", "to": []string{"w"}})
	h.Says(h.do("memo", with{"send": true}), "not done yet")
	h.Fleet("memo", "edit", nodetest.Get[[]ops.Item](h, "memo")[0].ID, "mind the tests")
	confirm("to w: mind the linter", "yes")
	h.hears("was changed after it was shown")
	h.do("memo", with{"send": true})
	h.Says(h.Fleet("steers", "w"), "no steers")
	confirm("to w: mind the tests", "yes")
	h.AwaitOutput("mind the tests", "steers", "w")

	h.Says(h.do("stop_agent", with{"name": "w"}), "not done yet")
	h.spawn("extra", work, with{"repo": "shop"})
	h.Says(h.MustPipe("", "chat", "yes", "--wait"), "that confirms nothing")
	confirm("Start extra", "no")
	h.Says(h.Fleet("tasks", "w"), "running")
	confirm("Stop w on laptop, in shop", "yes")
	h.await("w", state.Stopped)
	h.Says(h.do("message_agent", with{"name": "w", "text": "go on"}), "not done yet")
	h.Fleet("deny", h.need(lead.Confirmation, "Start w on laptop, in shop again").ID)
	h.Says(h.do("clean", with{}), "not done yet")
	confirm("Remove these worktrees", "yes")
	h.until("w is cleaned away", func(b *lead.Board) bool { return b.Work[0].Cleaned })

	// A restart changes only what it is given.
	h.Says(h.Fleet("lead", "start", "--model", "large"), "operator: ")
	h.Refuses(`no effort "silly" on laptop: the choices are high, low, medium`, "lead", "start", "--effort", "silly")
	h.Refuses(`no tool "claude-code"`, "lead", "start", "--tool", "claude")
	h.Says(h.MustPipe("", "lead", "start", "--effort", "low", "--operator=false"), "replaces the operator with a new lead")
	if office := lead.Office(h.Ledger("shop")); office.Role != state.LeadRole || office.Model != "large" || office.Effort != "low" {
		t.Fatalf("want a lead on large, at low effort; got %+v", office)
	}
}

func TestTheLeadDirectsAWriterAndHearsFromTheTrain(t *testing.T) {
	t.Parallel()
	h := newHost(t, "laptop")
	h.Fleet("lead", "start")
	h.do("open_order", with{"goal": "Export CSV", "why": "w", "done_when": "d"})
	h.spawn("api", "\n@sh echo 1 >api && git add . && git commit -qm api"+call("report", with{"result": "ready", "summary": "Added the route"}), with{"kind": "write"})
	h.Says(h.hears("the train cannot go on"), "check")
	h.Says(h.do("agents", with{}), "api", "done")
	h.Says(h.do("usage", with{}), "stand-in")
	h.Says(h.do("read_output", with{"name": "api"}), "git commit", "api: finished, ready", "> Added the route")
	h.Says(h.do("close", with{"summary": "s"}), "api is on the train")
	h.Says(h.do("stop_agent", with{"name": "api"}), "stopped")
	h.Says(h.do("resume_agent", with{"name": "api"}), "api: ")
	h.await("api", state.Done)
	h.do("stop_agent", with{"name": "api"})
	h.until("its change is off the train", func(b *lead.Board) bool { return !b.Work[0].Boarded() })
	h.Says(h.do("close", with{"summary": "s"}), "commits that have not landed")
	h.Says(h.do("close", with{"summary": "s", "dropped": true}), "export-csv  dropped", "abandoned: api")
}
