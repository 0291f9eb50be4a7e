package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestRecovery(t *testing.T) {
	t.Parallel()
	newHost(t, "a").cases(map[string]func(host){
		"the same failure twice is escalated once": func(h host) {
			h.spawn("fragile", "@always die segfault\n@say begun\n@die segfault")
			h.Says(h.await("fragile", state.Failed).Reason, "the same way twice: segfault")
			h.Says(h.outcomes("fragile", state.Crashed)[0].Text, "fleet resume fragile", "fleet switch", "fleet stop")
			h.Counts(h.log("fragile"), "node: started", 2)
			needs := h.needs("fragile")
			h.Refuses("answer with resume, with stop", "answer", needs[0].ID, "no")
			h.Fleet("answer", needs[0].ID, "stop")
			if h.await("fragile", state.Stopped); len(needs) != 1 || len(h.needs("fragile")) != 0 {
				h.t.Fatalf("%+v", needs)
			}
		},
		"a passing error gets continue twice": func(h host) {
			h.spawn("blip", "@say begun\n@fail passing")
			h.await("blip", state.Done)
			h.spawn("outage", "@always fail passing\n@say begun\n@fail passing")
			h.await("outage", state.Failed)
			h.Counts(h.log("outage"), "input: continue", 2)
			h.outcomes("outage", state.ModelError)
		},
		"what resuming cannot fix is escalated at once": func(h host) {
			h.spawn("locked-out", "@fail not_logged_in")
			h.await("locked-out", state.Failed)
			h.Counts(h.log("locked-out"), "node: started", 1)
			h.outcomes("locked-out", state.ModelError)
			h.Fleet("answer", h.needs("locked-out")[0].ID, "resume")
			h.await("locked-out", state.Done)
		},
		"a usage limit parks it, and a stop meanwhile holds": func(h host) {
			h.spawn("halted", "@say begun\n@fail usage_limit 1h")
			h.await("halted", state.Parked)
			h.AwaitOutput("100%", "usage")
			h.Says(h.Fleet("usage"), "stand-in", "5h", "understudy", "unknown")
			h.Fleet("stop", "halted")
			h.spawn("limited", "@say begun\n@fail usage_limit 300ms")
			h.await("limited", state.Done)
			h.Says(h.log("limited"), "parked", "node: started")
			h.Counts(h.log("limited"), "node: started", 2)
			h.await("halted", state.Stopped)
		},
		"a full context, or a lost conversation, restarts from the brief and a handoff": func(h host) {
			for name, cause := range map[string]string{"brimming": "context_full", "forgotten": "cannot_resume"} {
				h.spawn(name, "find the GOAL\n@say half way\n@once fail "+cause)
				h.Says(h.told(h.await(name, state.Done)), "task.handoff", "find the GOAL", "taking over", "agent: half way")
				h.outcomes(name, state.Finished)
			}
		},
		"a switch keeps the worktree and replays the conversation": func(h host) {
			h.spawn("full", "find the GOAL\n@say half way")
			session := h.await("full", state.Done).Session
			h.Fleet("steer", "full", "keep RULE in mind", "--wait")
			h.await("full", state.Done)
			h.Fleet("switch", "full", "--tool", "understudy", "--model", "large")
			task := h.await("full", state.Done)
			h.Says(h.told(task), "task.handoff", "find the GOAL", "moved to another tool", "agent: half way", "which still holds", "keep RULE")
			if task.Session == session || task.Tool != "understudy" || task.Model != "large" {
				h.t.Fatalf("%+v", task.Status)
			}
			h.Refuses("the choices are stand-in, understudy", "switch", "full", "--tool", "vim")
		},
		"a lost worktree is rebuilt from the best that is left": func(h host) {
			h.write("lost", commit+`@call report {"result":"ready","summary":"x"}`)
			task := h.await("lost", state.Done)
			for _, step := range []struct{ loss, from, files string }{
				{"true", "the local branch", "lost.txt"},
				{"git branch -D fleet/lost", "the pushed branch", "lost.txt"},
				{"git branch -D fleet/lost; git push -q origin :fleet/lost", "the base", "README"},
			} {
				testbin.Eventually(h.t, "the worktree is gone", func() bool { return os.RemoveAll(task.Worktree) == nil })
				h.ShellIn(h.repo, step.loss+"; true")
				h.Fleet("steer", "lost", "go on", "--wait")
				h.Says(h.Fleet("wait", "lost"), "rebuilt from "+step.from, "Lost: uncommitted changes")
				h.Says(h.ShellIn(task.Worktree, "git branch --show-current; ls"), "fleet/lost", step.files)
			}
		},
	})
}

func TestAStallIsResumedButAWaitIsNot(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a", "agents.retry", "1h")
	h.spawn("asker", "@ask permission deploy")
	attempt := h.await("asker", state.Waiting).Attempt
	h.spawn("stalled", "@say begun\n"+standin.NewLatch(h.t).Hold())
	h.begun("stalled")
	h.Configure("agents.stall", "200ms") // only now, or a slow start would pass for a stall
	h.Says(h.await("stalled", state.Queued).Reason, "resumes (1 of 3)")
	h.Configure("agents.stall", "1h")
	h.Fleet("repo", "add", h.repo, "--unconfined") // it returns once the node has read its settings
	h.Fleet("resume", "stalled")
	h.await("stalled", state.Done)
	h.Says(h.log("stalled"), "it stalled", "Your run was interrupted")
	if task := h.Ledger("shop").Task("asker"); task.State != state.Waiting || task.Attempt != attempt {
		t.Fatalf("%+v", task.Status)
	}
}

func TestANodeThatIsKilledLosesNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	h.Fleet("join", "--as", "orch", "--orchestrator")
	h.busy("cut", "")
	inDoubt := h.hand("cut", "@say heard")
	h.busy("doubted", "", "--as", "orch")
	h.hand("doubted", "in doubt", "--as", "orch")
	h.busy("stopped", "")
	h.Fleet("stop", "stopped")
	crash := standin.NewLatch(h.t)
	h.spawn("fragile", "@always "+crash.Hold()[1:]+"@say begun\n@die segfault")
	h.until("has recovered once", "fragile", func(t *state.Task) bool { return t.Recoveries == 1 && t.State == state.Running })

	h.Kill()
	h.Says(h.task("cut").Reason, "a is offline")
	h.Fleet("stop", "doubted")
	h.busyAgain("cut")
	records, _ := filepath.Glob(h.Path("shop/records/signed/*"))
	records = slices.DeleteFunc(records, func(path string) bool {
		return !testbin.FileHolds(path, "task/stopped") || testbin.FileHolds(path, "kind: spawn")
	})
	for _, path := range records {
		h.Must(os.Remove(path))
	}
	standin.Start(h.Machine)

	h.Says(h.receipt("cut", inDoubt, state.Acknowledged).Detail, "heard")
	h.await("cut", state.Done)
	h.Says(h.log("cut"), "the node stopped", "may have reached you")
	h.outcomes("cut", state.Finished)
	h.await("doubted", state.Stopped)
	h.outcomes("doubted", state.Unknown, state.Interrupted)
	h.until("keeps its count", "fragile", func(t *state.Task) bool { return t.Recoveries == 2 && t.LastFailure == "segfault" })
	for _, path := range records {
		testbin.Eventually(t, "a deleted record is back", func() bool { return testbin.FileHolds(path, "signature") })
	}
	h.await("stopped", state.Stopped)
	h.Counts(h.log("stopped"), "node: started", 1)
}

// busyAgain repeats the spawn of a task, as a script does after a crash.
func (h host) busyAgain(name string) {
	task := h.Ledger("shop").Task(name)
	h.spawn(name, task.Spawn.Prompt)
	if again := h.Ledger("shop").Task(name); again.ID != task.ID {
		h.t.Fatal("the repeated spawn made another task")
	}
}

func TestSlots(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a", "agents.max", "2")
	first, second := h.busy("first", ""), h.busy("second", "")
	h.spawn("reader", "hello")
	review := standin.NewLatch(h.t)
	h.spawn("review", review.Tool(), "--kind", "review")
	h.Says(h.task("reader").Reason, "waits for a free slot")
	first.Open()
	h.begun("review")
	h.await("reader", state.Queued)

	h.Fleet("config", "set", "agents.max", "1")
	h.await("review", state.Queued)
	h.await("second", state.Running)
	second.Open()
	h.until("has resumed", "review", func(t *state.Task) bool { return t.State.Closed() && t.Recoveries == 0 })
	h.Says(h.log("review"), "paused", "Your run was interrupted")
	h.await("reader", state.Done)

	h.write("idler", "hello")
	h.await("idler", state.Idle)
	h.spawn("newcomer", "hello")
	h.await("newcomer", state.Done)
}

func TestAnOrchestratorAsksForTooMany(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a", "agents.max", "4")
	h.Fleet("join", "--as", "orch", "--orchestrator")
	g := standin.NewLatch(h.t)
	for i := range 32 {
		h.spawn(fmt.Sprint("t", i), g.Tool(), "--as", "orch")
	}
	h.Refuses("32 open tasks", "spawn", "more", "--repo", "shop", "--prompt", "x", "--as", "orch")
	running := slices.DeleteFunc(nodetest.Get[[]ops.Task](h, "tasks"), func(t ops.Task) bool { return t.State != state.Running })
	if trees, _ := filepath.Glob(h.Home.Path("tasks", "shop", "*", "work")); len(running) != 4 || len(trees) > 4 {
		t.Fatalf("%d run, in %d worktrees", len(running), len(trees))
	}
	g.Open()
	h.Fleet("wait", "t0", "t31")

	testbin.Eventually(t, "old tasks are archived", func() bool {
		_, err := os.Stat(h.Path("shop/agents/t0.yml"))
		return err != nil
	})
	if recent, all := nodetest.Get[[]ops.Task](h, "tasks"), nodetest.Get[[]ops.Task](h, "tasks", "--all"); len(recent) > 22 || len(all) != 32 {
		t.Fatalf("%d in view, of %d", len(recent), len(all))
	}
	h.Says(h.Fleet("steer", "t0", "@say back", "--wait", "--as", "orch"), "> back")
	h.await("t0", state.Done)
	testbin.Eventually(t, "its second report is mailed", func() bool { return strings.Contains(h.Fleet("inbox", "--as", "orch"), "> back") })
	h.Counts(h.Fleet("inbox", "--as", "orch"), "t0: finished", 2)
}

func TestSetUpAndClean(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	h.Fleet("repo", "add", h.repo, "--unconfined", "--setup", "echo no such package; exit 3")
	h.write("unready", "hello")
	h.await("unready", state.Failed)
	h.Says(h.outcomes("unready", state.NeverRun)[0].Text, "set-up command", "no such package")
	h.Fleet("repo", "add", h.repo, "--unconfined", "--setup", "echo once >>.git/set-up")
	h.Fleet("resume", "unready")
	h.await("unready", state.Idle)
	h.Fleet("stop", "unready")
	h.Fleet("resume", "unready")
	h.Counts(h.ShellIn(h.await("unready", state.Idle).Worktree, "cat .git/set-up"), "once", 1)
	h.Counts(h.log("unready"), "Your task:", 1)
	h.Fleet("stop", "unready")

	ready := `@call report {"result":"ready","summary":"x"}` + "\n"
	h.write("pushed", commit+ready)
	h.write("unpushed", commit)
	h.write("dirty", commit+ready+"@sh echo x >note")
	h.write("stashed", commit+ready+"@sh echo x >>README && git stash")
	h.write("edited", commit+ready)
	h.busy("busy", "")
	h.Fleet("wait", "pushed", "unpushed", "dirty", "stashed", "edited")
	h.Says(h.Fleet("clean"), "keep     dirty", "can go   edited", "can go   pushed", "keep     stashed", "stash", "keep     unpushed", "can go   unready")
	h.ShellIn(h.task("edited").Worktree, "echo mine >by-hand")
	pushed := h.task("pushed")
	h.Says(h.Fleet("clean", "--yes"), "keep     dirty", "keep     edited", "removed  pushed", "keep     stashed", "keep     unpushed", "removed  unready")
	h.Says(h.Fleet("clean", "busy", "--yes"), "in use")
	if _, err := os.Stat(pushed.Worktree); err == nil || h.ShellIn(h.repo, "git rev-parse fleet/pushed") != pushed.Head {
		t.Fatal("the worktree goes, and the branch stays")
	}
	h.Counts(h.ShellIn(h.repo, "git branch"), "unready", 0)
	h.Says(h.Fleet("clean", "dirty", "--force", "--yes"), "removed  dirty")

	h.Refuses("cleaned away", "steer", "pushed", "hello")
	h.write("pushed", "second\n"+commit)
	if again := h.await("pushed", state.Done); again.Branch == pushed.Branch || h.ShellIn(h.repo, "git rev-parse fleet/pushed") != pushed.Head {
		t.Fatalf("a new task of the name took the old one's branch: %+v", again.Status)
	}
	h.Fleet("repo", "remove", "shop")
	h.Refuses("no machine takes work", "spawn", "x", "--repo", "shop", "--prompt", "x")
}
