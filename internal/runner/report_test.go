package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestWorkAndItsReports(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	h.Fleet("join", "--as", "orch", "--orchestrator")
	h.cases(map[string]func(host){
		"a ready branch is collected and pushed, and its instructor mailed once": func(h host) {
			h.write("api", commit+`@call report {"result":"ready","summary":"refunds work"}`, "--as", "orch", "--paths", "api/**")
			h.Says(h.Fleet("wait", "api"), "api: done on a (ready)", "api: finished, ready", "> refunds work")
			task := h.task("api")
			if task.Branch != "fleet/api" || h.ShellIn(h.repo, "git rev-parse fleet/api") != task.Head || h.ShellIn(h.remote, "git rev-parse fleet/api") != task.Head {
				h.t.Fatalf("%+v", task)
			}
			if task.Tokens != 1200 || *task.CostUSD != 0.02 || *task.ContextPercent != 12 {
				h.t.Fatalf("%+v", task)
			}
			h.Says(h.ShellIn(h.repo, "git log -1 --format=%an fleet/api; git status --short --branch"), "Owner", "## main...origin/main")
			h.Says(h.log("api"), "api/**", "Your share is", "$TMPDIR")
			h.AwaitOutput("api: finished, ready", "inbox", "--as", "orch", "--from", "api")
			h.Counts(h.Fleet("inbox", "--as", "orch", "--from", "api"), "refunds work", 1)
			h.Says(h.told(h.await("api", state.Done)), "task.system", "task.brief.write", "task.paths", "task.machine")
		},
		"a branch that the user has checked out is left alone": func(h host) {
			h.write("seen", commit)
			first, look := h.await("seen", state.Done).Head, h.t.TempDir()
			h.ShellIn(h.repo, "git worktree add -q "+look+" fleet/seen")
			h.steer("seen", commit+`@call report {"result":"ready","summary":"x"}`)
			task := h.await("seen", state.Done)
			h.Says(task.Reason, "checked out", "refs/latest/fleet/seen")
			h.Says(h.ShellIn(look, "git rev-parse HEAD refs/latest/fleet/seen origin/fleet/seen"), first, task.Head, task.Head)
		},
		"a running task shows what it has used": func(h host) {
			h.busy("metered", "")
			h.AwaitOutput("$0.02", "tasks", "metered")
			if _, code := h.Pipe("", "wait", "metered", "--timeout", "50ms"); code != 2 {
				h.t.Fatalf("exit %d", code)
			}
		},
		"the run has its share of the machine": func(h host) {
			h.spawn("env", `@sh echo "[$GOFLAGS $MAKEFLAGS $CARGO_BUILD_JOBS $CMAKE_BUILD_PARALLEL_LEVEL] $FLEET_SUPERVISED"; ls -d "$TMPDIR"`)
			h.await("env", state.Done)
			log := h.log("env")
			var share int
			_, _ = fmt.Sscanf(strings.Split(log, "Your share is ")[1], "%d", &share)
			if h.Says(log, fmt.Sprintf("[-p=%d -j%[1]d the-users %[1]d] 1", share), string(h.Home)); share < 1 || share > runtime.NumCPU() {
				h.t.Fatalf("a share of %d", share)
			}
		},
		"an empty branch is never done": func(h host) {
			h.write("stuck", "@sh echo x >lost.txt\n"+`@call report {"result":"ready","summary":"all good"}`+"\n"+`@call report {"result":"done","summary":"all good"}`)
			h.Says(h.await("stuck", state.Failed).Reason, "branch is empty", "lost.txt")
			h.Says(h.log("stuck"), "has no commit")
			if _, code := h.Pipe("", "wait", "stuck"); code != 1 {
				h.t.Fatalf("exit %d", code)
			}
			h.write("lazy", "@say finished")
			h.Says(h.await("lazy", state.Idle).Reason, "committed nothing")
		},
		"the node runs none of a worktree's hooks or settings": func(h host) {
			ran := standin.NewLatch(h.t)
			h.write("sly", commit+fmt.Sprintf("@sh printf '#!/bin/sh\\ntouch %s' >.git/run && chmod +x .git/run && mkdir -p .git/hooks && "+
				"for hook in pre-push post-checkout reference-transaction post-index-change; do cp .git/run .git/hooks/$hook; done && "+
				"for key in core.fsmonitor filter.x.clean uploadpack.packObjectsHook; do git config $key $PWD/.git/run; done && "+
				"echo '* filter=x' >.gitattributes && echo more >>README", ran))
			h.Says(h.await("sly", state.Done).Reason, "README")
			if _, err := os.Stat(string(ran)); err == nil {
				h.t.Fatal("the node ran the agent's code")
			}
		},
		"a reviewer gives one verdict": func(h host) {
			h.spawn("judge", `@call report {"result":"done","summary":"x"}`+"\n"+
				`@call report {"result":"block","summary":"no","findings":[{"blocking":true,"where":"a.go:1","text":"leak"}]}`+"\n"+
				`@call report {"result":"approve","summary":"yes"}`, "--kind", "review")
			h.Says(h.Fleet("wait", "judge"), "finished, block", "blocking: a.go:1 leak")
			h.Says(h.log("judge"), "only one counts")
			h.spawn("silent", "@say looks fine", "--kind", "review")
			h.Says(h.await("silent", state.Failed).Reason, "no verdict")
		},
		"a premature completion is corrected": func(h host) {
			g := standin.NewLatch(h.t)
			h.write("early", "@more "+string(g)+"\n@say all done")
			h.await("early", state.Idle)
			g.Open()
			h.until("is corrected", "early", func(t *state.Task) bool { return len(t.Reports) == 2 })
			if reports := h.outcomes("early", state.Finished, state.Finished); reports[1].Corrects != reports[0].ID {
				h.t.Fatalf("%+v", reports)
			}
		},
		"the instructor's own stop cancels its report, and another's is told": func(h host) {
			h.busy("own", "", "--as", "orch")
			h.Says(h.Fleet("stop", "own", "--as", "orch"), "own: stopped")
			h.outcomes("own")
			h.busy("other", "", "--as", "orch")
			id := h.steer("other", "unseen", "--as", "orch")
			h.Fleet("stop", "other")
			h.Says(h.receipt("other", id, state.Undelivered).Detail, "stopped by the person")
			h.outcomes("other", state.NeverRun, state.Interrupted)
			h.AwaitOutput("other: interrupted", "inbox", "--as", "orch")
			h.Fleet("resume", "other")
			h.await("other", state.Done)
			h.outcomes("other", state.NeverRun, state.Interrupted, state.Finished)
		},
		"stop when done lets it finish, and a new instruction cancels that": func(h host) {
			g := h.busy("patient", "@say finished")
			h.Says(h.Fleet("stop", "patient", "--when-done"), "running")
			g.Open()
			h.await("patient", state.Stopped)
			h.outcomes("patient", state.Finished)
			g = h.busy("reprieved", "")
			h.Fleet("stop", "reprieved", "--when-done")
			h.hand("reprieved", "one thing more")
			g.Open()
			h.await("reprieved", state.Done)
		},
		"a task waits for the one before it": func(h host) {
			g := h.busy("first", "")
			h.busy("doomed", "")
			h.spawn("second", "hello", "--after", "first")
			h.spawn("orphan", "hello", "--after", "first,doomed")
			h.Says(h.task("second").Reason, "waits for first")
			h.Fleet("stop", "doomed")
			h.await("orphan", state.Failed)
			h.Says(h.outcomes("orphan", state.NeverRun)[0].Text, "after doomed")
			g.Open()
			h.await("second", state.Done)
		},
		"the same spawn ten times at once is one task": func(h host) {
			var all sync.WaitGroup
			for range 10 {
				all.Go(func() {
					if _, err := h.Run("spawn", "once", "--repo", "shop", "--prompt", commit); err != nil {
						h.t.Error(err)
					}
				})
			}
			all.Wait()
			h.await("once", state.Done)
			h.Counts(h.log("once"), "node: started", 1)
			if trees, _ := filepath.Glob(h.Home.Path("tasks", "shop", "once.*")); len(trees) != 1 {
				h.t.Fatalf("worktrees: %q", trees)
			}
			h.Refuses("the task once exists", "spawn", "once", "--repo", "shop", "--prompt", "other")
		},
		"what is unknown is refused with the choices": func(h host) {
			spawn := []string{"spawn", "nope", "--repo", "shop", "--prompt", "x"}
			h.Refuses("the choices are shop", append(spawn, "--repo", "shopp")...)
			h.Refuses("the choices are stand-in, understudy", append(spawn, "--tool", "vim")...)
			h.Refuses("the choices are large, small", append(spawn, "--model", "huge")...)
			h.Refuses("the choices are a", append(spawn, "--on", "mars")...)
			h.Refuses("the choices are default", append(spawn, "--profile", "zzz")...)
			h.Refuses("write, read or review", append(spawn, "--kind", "poem")...)
			h.Refuses("an agent has joined as orch", "spawn", "orch", "--repo", "shop", "--prompt", "x")
			h.Fleet("config", "set", "profiles.cheap.tool", "understudy")
			h.Fleet("config", "set", "profiles.cheap.model", "small")
			if task := nodetest.Get[ops.Task](h, append(spawn, "--profile", "cheap")...); task.Tool != "understudy" || task.Model != "small" {
				h.t.Fatalf("%+v", task)
			}
		},
		"only a person or the orchestrator directs": func(h host) {
			h.Fleet("join", "--as", "worker")
			h.Refuses("worker is neither", "spawn", "x", "--repo", "shop", "--prompt", "x", "--as", "worker")
			cmd := h.Command("spawn", "x", "--repo", "shop", "--prompt", "x")
			cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "CODEX_THREAD_ID=1")
			output, _ := cmd.CombinedOutput()
			h.Says(string(output), "cannot act as the person")
			h.spawn("upstart", "@sh fleet spawn x --as orch --repo shop --prompt x\n@sh fleet stop upstart\n@call spawn {}")
			h.await("upstart", state.Done)
			h.Says(h.log("upstart"), "cannot start, steer or stop", "cannot start, steer or stop", "unknown tool")
		},
	})
}

func TestQuestions(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	h.Fleet("join", "--as", "orch", "--orchestrator")
	h.cases(map[string]func(host){
		"a permission waits for a person, and no agent can grant it": func(h host) {
			h.spawn("asker", "@ask permission rm -rf build", "--as", "orch")
			h.Says(h.await("asker", state.Waiting).Reason, "permission for a person: rm -rf build")
			id := h.needs("asker")[0].ID
			h.Says(h.Fleet("needs"), id, "ago", "> rm -rf build")
			h.Refuses("only a person", "answer", id, "allow", "--as", "orch")
			h.Refuses("allow, or with deny", "answer", id, "maybe")
			h.Refuses("no conditions", "answer", id, "yes, but not build/keep")
			h.Fleet("answer", id, "deny", "use make clean", "--key", "k")
			h.Fleet("answer", id, "deny", "use make clean", "--key", "k")
			h.await("asker", state.Done)
			h.Says(h.log("asker"), "Allow:false Text:use make clean")
		},
		"a plan and a tool's question": func(h host) {
			h.spawn("planner", "@ask plan do it all\n@ask question which colour?")
			h.await("planner", state.Waiting)
			h.Fleet("answer", h.needs("planner")[0].ID, "yes")
			h.awaitLog("planner", "which colour?")
			h.AwaitOutput("2. blue", "needs")
			h.Fleet("answer", h.needs("planner")[0].ID, "2")
			h.await("planner", state.Done)
			h.Says(h.log("planner"), "Allow:true", "Choices:[blue]")
		},
		"ask_lead reaches the orchestrator": func(h host) {
			h.spawn("unsure", `@call ask_lead {"question":"which db?","options":["pg","lite"],"recommendation":"pg"}`, "--as", "orch")
			h.Says(h.Fleet("wait", "unsure", "--as", "orch"), "waiting", "question for orch")
			h.await("unsure", state.Waiting)
			h.AwaitOutput("which db?", "inbox", "--as", "orch")
			if h.outcomes("unsure"); len(h.needs("unsure")) != 0 {
				h.t.Fatal("it is not for a person")
			}
			h.Fleet("answer", h.needs("unsure", "--as", "orch")[0].ID, "1", "--as", "orch")
			h.await("unsure", state.Done)
			h.Says(h.log("unsure"), "Answer from orch", "pg")
			h.outcomes("unsure", state.Finished)
		},
		"a reply by mail answers it too": func(h host) {
			h.spawn("curious", `@call ask_lead {"question":"why?"}`, "--as", "orch")
			h.await("curious", state.Waiting)
			h.AwaitOutput("why?", "inbox", "--as", "orch", "--from", "curious")
			h.Fleet("reply", nodetest.Get[[]ops.Letter](h, "inbox", "--as", "orch", "--from", "curious")[0].ID, "--as", "orch", "--body", "because")
			h.await("curious", state.Done)
			h.outcomes("curious", state.Finished)
		},
	})
}

func TestMailWakesATask(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	h.Fleet("join", "--as", "peer")
	h.Fleet("join", "--as", "bystander")
	h.spawn("reader", "hello")
	h.await("reader", state.Done)
	h.AwaitFile("shop/agents/reader.yml", "offline")
	h.Says(h.Fleet("send", "--as", "peer", "--to", "all", "--subject", "hi", "--body", "hi"), "to bystander\n")

	h.Fleet("send", "--as", "peer", "--to", "reader", "--subject", "aside", "--priority", "low", "--body", "no hurry")
	h.Fleet("steer", "reader", "@say steered", "--wait")
	h.await("reader", state.Done)
	h.Says(h.log("reader"), "Steer from the person", "> no hurry", "agent: steered")

	h.Fleet("send", "--as", "peer", "--to", "reader", "--subject", "signed", "--body", "line one\r\nline two")
	h.awaitLog("reader", "> line two")
	h.Counts(h.log("reader"), "unverified", 0)

	var genuine []string
	testbin.Eventually(t, "the note is handled", func() bool {
		genuine, _ = filepath.Glob(h.Path("shop/inbox/reader/done/*.md"))
		return len(genuine) == 2
	})
	data, err := os.ReadFile(genuine[1])
	h.Must(err)
	staged := filepath.Join(h.Dir, "staged")
	h.Must(os.WriteFile(staged, []byte(strings.Replace(string(data), "line two", "approved", 1)), 0o600))
	h.Must(os.Rename(staged, h.Path("shop/inbox/reader/"+strings.Replace(filepath.Base(genuine[1]), ".md", "0.md", 1))))
	h.awaitLog("reader", "> approved")
	h.Counts(h.log("reader"), "unverified", 1)
	h.await("reader", state.Done)
	h.outcomes("reader", state.Finished, state.Finished)
}

func TestACircleOfMailIsPaused(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	names := []string{"one", "two", "three"}
	for i, name := range names {
		h.spawn(name, fmt.Sprintf(`@always call send {"to":[%q],"subject":"fwd","body":"fwd"}`, names[(i+1)%3]))
		h.await(name, state.Done)
		h.AwaitFile("shop/agents/"+name+".yml", "offline")
	}
	h.Fleet("steer", "one", "begin")
	h.AwaitOutput("so it is paused", "needs")
	for _, name := range names {
		h.await(name, state.Done)
	}
	if needs := nodetest.Get[[]ops.Need](h, "needs"); len(needs) != 1 || needs[0].Kind != state.Circle {
		t.Fatalf("%+v", needs)
	}
}
