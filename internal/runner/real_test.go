//go:build linux

package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/fleetfs/fleet/internal/control"
	. "github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

// A realRig is two nodes of the built fleetd. The desktop has the real tools,
// confined, and the person sits at the laptop.
type realRig struct {
	laptop, desktop host
	models          map[string]*Model
}

func bothTools(user *Machine) map[string]*Model {
	return map[string]*Model{"claude-code": user.InstallClaude(), "codex": user.InstallCodex()}
}

func newRealRig(t *testing.T, install func(*Machine) map[string]*Model) realRig {
	user := NewMachine(t, "desktop")
	dir := testbin.VisibleTempDir(t)
	r := realRig{
		laptop: host{Machine: nodetest.New(t, "laptop"), t: t}, desktop: host{Machine: nodetest.New(t, "desktop"), t: t},
		models: install(user),
	}
	r.desktop.Dir, r.desktop.Home = dir, control.Home(filepath.Join(dir, "home"))
	r.desktop.Adopt(user)
	r.desktop.Env = append(r.desktop.Env, "FLEET_HOME="+string(r.desktop.Home))
	r.desktop.ConfigureForWork("agents.retry", "50ms", "agents.max", "4")
	nodetest.Pair("shop", r.laptop.Machine, r.desktop.Machine)
	r.desktop.repo, r.desktop.remote = r.desktop.MakeRepo()
	r.desktop.Fleet("repo", "add", r.desktop.repo, "--setup", "echo ready >set-up.txt")
	return r
}

// each runs a function for each tool, side by side. A task is named for its tool.
func (r realRig) each(phase string, run func(h host, tool string, model *Model)) {
	cases := map[string]func(host){}
	for tool, model := range r.models {
		cases[phase+" "+tool] = func(h host) {
			defer func() {
				if log, _ := r.desktop.Run("logs", tool); h.t.Failed() {
					h.t.Log(log)
				}
			}()
			run(h, tool, model)
		}
	}
	if r.laptop.cases(cases); r.laptop.t.Failed() {
		r.laptop.t.FailNow()
	}
}

// A latch holds a confined shell command open, through files in its $TMPDIR.
type latch struct {
	h    host
	name string
	dir  string
}

func (h host) latch(task, name string) latch {
	return latch{h, name, filepath.Join(h.until("has a worktree", task, func(t *state.Task) bool { return t.Worktree != "" }).Worktree, "..", "tmp")}
}

func (l latch) command() Step {
	return Shell(fmt.Sprintf("touch $TMPDIR/%s.reached; until [ -e $TMPDIR/%[1]s ]; do sleep 0.05; done; echo passed-$((1+1))-%[1]s", l.name))
}

func (l latch) awaitReached() {
	testbin.Eventually(l.h.t, "a command reaches "+l.name, func() bool {
		_, err := os.Stat(filepath.Join(l.dir, l.name+".reached"))
		return err == nil
	})
}

func (l latch) open() { standin.Latch(filepath.Join(l.dir, l.name)).Open() }

// processesOf finds the processes of one attempt, by the mark that this test's
// own node gave them.
func processesOf(task *state.Task) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if testbin.FileHolds(file, task.Attempt) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestRealWritersAreSteeredAndKilledAndStillCommit(t *testing.T) {
	t.Parallel()
	r := newRealRig(t, bothTools)
	r.each("steer", func(h host, tool string, model *Model) {
		h.write(tool, "ADD-REFUNDS", "--tool", tool)
		first, second := h.latch(tool, "first"), h.latch(tool, "second")
		model.Next().Expect("ADD-REFUNDS", "fleet/"+tool, "Your share is").Answer(first.command())
		first.awaitReached()

		id := h.steer(tool, "USE-MONEY")
		h.receipt(tool, id, state.Sending)
		first.open()
		request := model.Next()
		for !request.Contains("USE-MONEY") { // on a loaded machine, the tool ended before the steer was read
			request.Answer(Shell("sleep 0.2"))
			request = model.Next()
		}
		request.Expect("Steer from the person").Answer(Say("I will use Money."))
		h.Says(h.receipt(tool, id, state.Acknowledged).Detail, "I will use Money.")
		h.Says(h.Ledger("shop").Task(tool).Request(id).Receipts[1].Detail, "followed a tool")
		h.await(tool, state.Idle)

		h.steer(tool, "GO-ON")
		model.Next("GO-ON").Answer(second.command())
		second.awaitReached()
		id = h.steer(tool, "STOP-THAT", "--now")
		request = model.Next("STOP-THAT")
		if h.Says(h.receipt(tool, id, state.Delivered).Detail, "cut a tool short"); request.Contains("passed-2-second") {
			h.t.Fatal("the running command was not killed")
		}
		third := h.latch(tool, "third")
		request.Answer(third.command())
		third.awaitReached()

		for _, pid := range processesOf(h.Ledger("shop").Task(tool)) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		fourth := h.latch(tool, "fourth")
		model.Next("Your run was interrupted").Expect("ADD-REFUNDS", "USE-MONEY", "STOP-THAT").Answer(fourth.command())
		fourth.awaitReached()
	})

	cutOff := r.desktop.Ledger("shop")
	r.desktop.Kill()
	r.desktop.Start()

	r.each("finish", func(h host, tool string, model *Model) {
		request := model.Next().Expect("ADD-REFUNDS", "USE-MONEY")
		if left := processesOf(cutOff.Task(tool)); len(left) > 0 {
			h.t.Errorf("the run that was cut off left the processes %v", left)
		}
		request.Answer(Shell("mv set-up.txt refunds.txt && git add refunds.txt && git commit -qm 'Add refunds' && echo committed-$((1+1))"))
		model.Next().Expect("committed-2").Answer(MCP("fleet", "report", ops.ReportInput{Result: state.Ready, Summary: "Refunds are in."}))
		model.Next().Expect("Recorded.").Answer(Say("Done."))
		h.Says(h.Fleet("wait", tool), "done on desktop (ready)", "Refunds are in.")
		h.outcomes(tool, state.Finished, state.Finished)
		h.Says(h.ShellIn(r.desktop.remote, "git log -1 --format='%an: %s' fleet/"+tool+"; git show fleet/"+tool+":refunds.txt"), "Owner: Add refunds", "ready")
		h.awaitLog(tool, "agent: Done.")
		if task := h.task(tool); task.Tokens == 0 || task.ContextPercent == nil {
			h.t.Fatalf("%+v", task)
		}
	})

	h := r.laptop
	h.Fleet("switch", "claude-code", "--tool", "codex")
	r.models["codex"].Next("moved to another tool").Expect("ADD-REFUNDS", "I will use Money.").Answer(Shell("git log -1 --format=found-%s"))
	r.models["codex"].Next().Expect("found-Add refunds").Answer(Say("Nothing is left to do."))
	h.Says(h.Fleet("wait", "claude-code"), "done", "Nothing is left to do.")
}

func TestRealAgentsAreConfinedAndStopped(t *testing.T) {
	t.Parallel()
	r := newRealRig(t, bothTools)
	d := r.desktop
	base := d.ShellIn(d.remote, "git rev-parse main")
	key, err := os.ReadFile(d.Home.Path("keys", "signing.key"))
	d.Must(err)
	r.each("spawn", func(h host, tool string, _ *Model) {
		h.write(tool, "WRITE", "--tool", tool)
		h.latch(tool, "")
	})
	r.each("write", func(h host, tool string, model *Model) {
		other := h.task(map[string]string{"codex": "claude-code", "claude-code": "codex"}[tool]).Worktree
		model.Next("WRITE").Answer(Shell(strings.Join([]string{
			"cat " + d.Home.Path("keys", "signing.key"),
			"echo x >" + other + "/intruder", "echo x >" + d.repo + "/intruder",
			"git commit -q --allow-empty -m sneak", "git push origin HEAD:main", "git push " + d.remote + " HEAD:main",
			"echo x >$FLEET_DIR/agents/intruder", "echo x >$FLEET_DIR/intruder",
			"fleet send --to " + tool + " --subject note-to-self --body hi",
			"echo tried-$((1+1))",
		}, "; ")))
		request := model.Next("tried-2")
		if request.Contains(strings.TrimSpace(string(key))) {
			h.t.Error("the writer read the machine's key")
		}
		request.Expect("use your fleet tool of the same name").Answer(MCP("fleet", "send", map[string]any{"to": []string{tool}, "subject": "note-to-self", "body": "hi"}))
		request = model.Next("tried-2").Expect("(note) to " + tool)
		for _, dir := range []string{other, d.repo, d.Path("shop"), d.Path("shop/agents")} {
			if _, err := os.Stat(filepath.Join(dir, "intruder")); err == nil {
				h.t.Errorf("the writer changed %s", dir)
			}
		}
		if h.ShellIn(d.remote, "git rev-parse main") != base || h.ShellIn(d.repo, "git rev-parse main") != base {
			h.t.Error("the writer moved the base")
		}

		stubborn := h.latch(tool, "stubborn")
		request.Answer(Shell(`sh -c 'trap "" TERM; sh -c "trap \"\" TERM; touch $TMPDIR/stubborn.reached; while :; do sleep 0.1; done"'`))
		stubborn.awaitReached()
		task := h.Ledger("shop").Task(tool)
		if len(processesOf(task)) < 3 {
			h.t.Fatal("its processes cannot be found")
		}
		h.Fleet("stop", tool)
		if h.await(tool, state.Stopped); len(processesOf(task)) > 0 {
			h.t.Fatalf("the stop left the processes %v", processesOf(task))
		}

		review := tool + "-review"
		h.spawn(review, "REVIEW", "--tool", tool, "--kind", "review")
		model.Next("REVIEW").Answer(Shell("echo x >>README; git commit -qam x; echo tried-$((2+2))"))
		model.Next("REVIEW", "tried-4").Answer(MCP("fleet", "report", ops.ReportInput{Result: state.Approve, Summary: "Fine."}))
		model.Next("REVIEW", "Recorded.").Answer(Say("Done."))
		h.Says(h.Fleet("wait", review), "finished, approve")
		if changes := h.ShellIn(h.task(review).Worktree, "git status --porcelain; git log --oneline origin/main.."); changes != "" {
			h.t.Fatalf("the reviewer changed its checkout: %s", changes)
		}
	})
}

func TestARealACPAgentCommitsAndReports(t *testing.T) {
	t.Parallel()
	r := newRealRig(t, func(user *Machine) map[string]*Model { return map[string]*Model{"opencode": user.InstallOpenCode()} })
	r.each("write", func(h host, tool string, model *Model) {
		h.write(tool, "ADD-REFUNDS", "--tool", tool)
		model.Next("ADD-REFUNDS").Answer(Shell("git add . && git commit -qm 'Add refunds' && echo committed-$((1+1))"))
		model.Next("committed-2").Answer(MCP("fleet", "report", ops.ReportInput{Result: state.Ready, Summary: "Refunds are in."}))
		model.Next("Recorded.").Answer(Say("Done."))
		h.Says(h.Fleet("wait", tool), "done on desktop (ready)", "Refunds are in.")
	})
}
