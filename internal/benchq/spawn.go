package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/fleettest"
)

// spawn times the start of a real Claude Code and a real Codex, up to their
// first request to the scripted model.
func (b *bench) spawn() {
	const files = 1000
	t := &outsideTest{}
	defer t.end()
	user := fleettest.NewMachine(t, "m1")
	tools := []struct {
		name  string
		model *fleettest.Model
		bare  func(prompt string) *fleettest.Process
	}{
		{"claude-code", user.InstallClaude(), func(prompt string) *fleettest.Process { return user.ClaudeHeadless(prompt) }},
		{"codex", user.InstallCodex(), func(prompt string) *fleettest.Process { return user.CodexHeadless(prompt) }},
	}
	r := b.newRig(2)
	defer r.close()
	desk, host := r.machines[0], r.machines[1]
	host.Env = append(host.Env, user.Environ()...)
	r.pair()
	repo := newRepo(host, files)
	must(host.Run("repo", "add", repo))

	table("From `spawn` on one node to the first model request on another, in a repository of 1,000 files",
		"Tool", "`fleet spawn`, confined", "`git worktree add`, then the bare tool", "Difference", "Target")
	serial := 0
	for _, tool := range tools {
		firstRequest := func(start func(name string) (finish func())) trial {
			return func() time.Duration {
				serial++
				name, began := fmt.Sprint("task-", serial, "-x"), time.Now()
				finish := start(name)
				request := tool.model.Next(name)
				request.Answer(fleettest.Say("ok"))
				finish()
				return request.Arrived.Sub(began)
			}
		}
		samples := race(max(3, b.runs/20), firstRequest(func(name string) func() {
			must(desk.Run("spawn", name, "--repo", "shop", "--tool", tool.name, "--prompt", name))
			return func() {
				must(desk.Run("wait", name))
				must(desk.Run("stop", name))
			}
		}), firstRequest(func(name string) func() {
			user.Project = filepath.Join(host.Dir, name)
			add := exec.Command("git", "-C", repo, "worktree", "add", "-b", name, user.Project)
			add.Env = host.Env
			check(add.Run())
			process := tool.bare(name)
			return func() { process.Wait() }
		}))
		ours, bare := samples[0].median(), samples[1].median()
		row(tool.name, ms(ours), ms(bare), fmt.Sprintf("%+d ms", (ours-bare).Milliseconds()), "+300 ms")
	}
}

// outsideTest lets the tests' rig run in the benchmark.
type outsideTest struct {
	testing.TB
	cleanUps []func()
}

func (*outsideTest) Helper()                           {}
func (*outsideTest) Failed() bool                      { return false }
func (*outsideTest) Context() context.Context          { return context.Background() }
func (*outsideTest) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (*outsideTest) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (*outsideTest) Skipf(format string, args ...any)  { panic(skipped(fmt.Sprintf(format, args...))) }
func (t *outsideTest) Cleanup(cleanUp func())          { t.cleanUps = append(t.cleanUps, cleanUp) }

type skipped string

// end must be deferred. A tool that is not installed skips the suite.
func (t *outsideTest) end() {
	problem := recover()
	for _, cleanUp := range slices.Backward(t.cleanUps) {
		cleanUp()
	}
	if why, ok := problem.(skipped); ok {
		fmt.Printf("\n%s\n", why)
	} else if problem != nil {
		panic(problem)
	}
}
