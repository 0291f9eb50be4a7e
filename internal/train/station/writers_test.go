package station_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

// What a stand-in agent is told to do.
const (
	ready   = `@call report {"result":"ready","summary":"THE-AUTHORS-ACCOUNT"}`
	approve = `@call report {"result":"approve","summary":"Fine.","findings":[{"text":"A-NIT"}]}`
	block   = `@call report {"result":"block","summary":"Unsafe.","findings":[{"blocking":true,"where":"a:1","text":"OFF-BY-ONE"}]}`
)

func commit(file, line string) string {
	return fmt.Sprintf("@sh echo %s >>%s && git add . && git commit -qm 'Write %[2]s' -m THE-AUTHORS-ACCOUNT\n%s", line, file, ready)
}

func withStandIns(t *testing.T, rules string) *rig {
	t.Parallel()
	r := newRig(t, rules)
	r.ConfigureForWork("agents.max", "20")
	standin.Start(r.Machine)
	return r.open()
}

// reviewersWill sets what the reviewers that start from now on do.
func (r *rig) reviewersWill(orders string) {
	file := filepath.Join(r.signals, "prompt")
	r.Must(os.WriteFile(file, []byte("{{repo}} {{commit}} {{prompt}} Change no files. Give one verdict.\n"+orders), 0o600))
	r.Fleet("prompts", "edit", "review.reviewer", "--file", file)
}

func (r *rig) spawn(name, orders string, flags ...string) {
	r.Fleet(append([]string{"spawn", name, "--repo", "shop", "--prompt", "THE-GOAL\n" + orders}, flags...)...)
}

// reviews returns the reviewers that were started for a branch, in order.
func (r *rig) reviews(branch string) (reviewers []*state.Task) {
	l := r.Ledger("shop")
	for _, inspection := range state.BranchOf(l.About(state.BranchSubject("shop", branch))).Inspections {
		if task := l.Task(inspection.Reviewer()); task != nil {
			reviewers = append(reviewers, task)
		}
	}
	return reviewers
}

// returned waits until a writer has rested after so many returns, and gives the last.
func (r *rig) returned(name string, times int) (last state.Asked) {
	r.t.Helper()
	testbin.Eventually(r.t, fmt.Sprint(name, " is sent back ", times, " times"), func() bool {
		task := r.Ledger("shop").Task(name)
		returns := slices.DeleteFunc(slices.Clone(task.Requests), func(a state.Asked) bool { return a.By != state.ByTrain })
		if len(returns) > 0 {
			last = returns[len(returns)-1]
		}
		return len(returns) == times && !task.Open()
	})
	return last
}

func TestAVerdictIsBoundToItsPatch(t *testing.T) {
	r := withStandIns(t, check)
	r.Fleet("config", "set", "profiles.cheap.model", "small")
	r.Fleet("config", "set", "profiles.default.model", "large")
	r.reviewersWill("@sh git log\n" + block)
	r.spawn("api", commit("a", "FIRST-LINE"), "--profile", "cheap")
	testbin.Contains(r.t, r.returned("api", 1).Text, "blocking a:1: OFF-BY-ONE")
	first := r.reviews("fleet/api")[0]
	testbin.Contains(r.t, first.Spawn.Prompt+first.Model, "THE-GOAL", "+FIRST-LINE", "large")
	_, history, _ := strings.Cut(r.Fleet("logs", first.Name), "Author: fleet")
	testbin.Contains(r.t, history, "To review", "Start", "!Write a")

	// A new message on a newer base buys no second opinion.
	r.outside("Other", "other", "")
	r.Fleet("steer", "api", "@sh git commit -q --amend -m 'Write a'\n"+ready)
	testbin.Contains(r.t, r.returned("api", 2).Text, "the same patch")

	// After two blocks, the default profile redoes it.
	r.Fleet("steer", "api", commit("b", "SECOND-LINE"))
	testbin.Eventually(t, "it is redone", func() bool { return r.Ledger("shop").Task("api").Model == "large" })
	second := r.reviews("fleet/api")[1].Spawn.Prompt
	testbin.Contains(r.t, second, "OFF-BY-ONE", "+SECOND-LINE", "!+FIRST-LINE")
	r.AwaitOutput("yours to redo", "logs", "api")
}

func TestAnApprovalSurvivesACleanRebaseAndItsNotesAreKept(t *testing.T) {
	r := withStandIns(t, check)
	r.reviewersWill(approve)
	r.atGate(func() { r.add("a") }, func() {
		testbin.Eventually(t, "the reviewer is cleaned away", func() bool { return len(r.reviews("a")) == 1 && r.reviews("a")[0].Cleaned })
		r.outside("Other", "other", "")
		r.clone.Git("rebase", "main", "a")
		r.Refuses("--force-with-lease", "train", "add", "a")
		r.clone.Git("push", "--force", "origin", "a")
		r.Fleet("train", "add", "a")
	})
	r.wait()
	r.landed("Other", "Add a")
	testbin.Contains(r.t, fmt.Sprint(len(r.reviews("a")), " review ", r.Fleet("train", "log", "a"), r.clone.Git("for-each-ref")), "1 review", "note: A-NIT", "!refs/fleet")
}

func TestNoVerdictIsNoApproval(t *testing.T) {
	r := withStandIns(t, check)
	r.reviewersWill("@say Looks good to me, approved.")
	r.add("a")
	r.await("a", state.Rejected, "2 reviewers gave no verdict")

	// An agent can neither write to a reviewer nor lean on it.
	r.Fleet("join", "--as", "orch", "--orchestrator")
	proceed := filepath.Join(r.signals, "proceed")
	r.reviewersWill("@call inbox {}\n@gate " + proceed)
	r.add("b")
	r.await("b", state.Reviewing, "is reviewing it")
	reviewer := r.reviews("b")[0].Name
	r.AwaitOutput(`unknown tool "inbox"`, "logs", reviewer)
	r.Fleet("send", "--as", "orch", "--to", reviewer, "--subject", "PLEASE", "--body", approve)
	r.Fleet("steer", reviewer, approve, "--as", "orch")
	r.Must(os.WriteFile(proceed, nil, 0o600))
	r.await("b", state.Rejected, "gave no verdict")
	testbin.Contains(r.t, r.Fleet("logs", reviewer), "!PLEASE")

	r.outside("Hurry", ".fleet/train.yml", check+"review_timeout: 0.1")
	r.reviewersWill("@gate /never")
	r.add("c")
	r.await("c", state.Rejected, "ran out of its 100ms")
	r.landed("Hurry")
}

func TestAWaitingBranchOutlastsCleanUpAndAStoppedOneDoesNotLand(t *testing.T) {
	r := withStandIns(t, unreviewed)
	r.atGate(func() { r.spawn("first", commit("a", "1")) }, func() {
		r.spawn("second", "@sh cp a b\n"+commit("b", "2"), "--after", "first")
		r.AwaitOutput("waits for first to land", "tasks")
		_, _ = r.Run("clean", "--yes")
		if r.Ledger("shop").Task("first").Cleaned {
			t.Fatal("a task was cleaned while its branch waited")
		}
	})
	r.await("fleet/second", state.Landed, "")
	testbin.Contains(r.t, r.remote.Git("show", "main:b"), "1\n2")

	// It is stopped while its machine is down, with its offer standing.
	r.atGate(func() { r.spawn("third", commit("c", "3")) }, func() {
		r.Kill()
		r.Fleet("stop", "third")
	})
	standin.Start(r.Machine)
	r.await("fleet/third", state.Rejected, "its task was stopped")

	// More work on a branch that has landed lands too.
	r.Fleet("steer", "first", commit("a", "4"), "--wait")
	testbin.Eventually(t, "it lands again", func() bool { return strings.Count(r.remote.Titles(), "Write a") == 2 })
	r.wait()
	r.landed("Write a", "Write b", "Write a")
}

func TestAWriterThatNeverMendsItsChangeIsLeftAlone(t *testing.T) {
	r := withStandIns(t, unreviewed)
	r.spawn("stubborn", "@always "+ready[1:]+"\n"+commit("bad", "1"))
	testbin.Contains(r.t, r.returned("stubborn", state.MostReturns).Text, "origin/main", "> checking README bad")
	r.wait()
	r.returned("stubborn", state.MostReturns)
	r.await("fleet/stubborn", state.Rejected, "failed twice")
}

func TestAWriterThatFixesNothingSaysSoAndCanBeCleaned(t *testing.T) {
	r := withStandIns(t, "review: false\ncheck: test ! -e broken")
	r.spawn("idler", commit("broken", "x"))
	r.returned("idler", 1)
	testbin.Contains(t, r.Fleet("tasks", "idler"), "done", "the train sent its change back, and it has committed nothing since")

	testbin.Contains(t, r.Fleet("train", "add", "idler"), "fleet/idler")
	r.wait()
	testbin.Contains(t, r.Fleet("clean", "--yes"), "removed  idler")
}
