package station_test

import (
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func report(result state.Result, findings ...state.Finding) fleettest.Step {
	summary := map[bool]string{true: "THE-ACCOUNT", false: "Reviewed."}[result == state.Ready]
	return fleettest.MCP("fleet", "report", ops.ReportInput{Result: result, Summary: summary, Findings: findings})
}

// work has a writer run a command, commit and report ready.
func work(model *fleettest.Model, request *fleettest.Request, goal, command string) {
	request.Answer(fleettest.Shell(command + " && git add -A && git commit -qm 'Do " + strings.ToLower(goal) + "' -m THE-ACCOUNT"))
	model.Next(goal, "your own worktree").Answer(report(state.Ready))
	model.Next(goal, "your own worktree").Answer(fleettest.Say("Ready."))
}

// Three real agents on two nodes, all confined: one change is clean, one
// conflicts with it, and one fails the check and then a review.
func TestThreeRealAgentsLandWithNoPersonInvolved(t *testing.T) {
	for name, rules := range map[string]string{"by a push": "check: test ! -e bad", "through GitHub": "github: true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			desktop := newRig(t, rules)
			laptop := desktop.beside("laptop")
			desktopUser, laptopUser := fleettest.NewMachine(t, "desktop"), fleettest.NewMachine(t, "laptop")
			claude, codex := desktopUser.InstallClaude(), laptopUser.InstallCodex()
			desktop.Env, laptop.Env = append(desktop.Env, desktopUser.Environ()...), append(laptop.Env, laptopUser.Environ()...)
			nodetest.Pair("shop", desktop.confined().Machine, laptop.confined().Machine)
			for _, r := range []*rig{desktop, laptop} {
				r.Fleet("config", "set", "agents.max", "6")
				r.Fleet("repo", "add", r.clone.Dir)
			}
			checked := func() {}
			if name == "through GitHub" {
				mock := desktop.onGitHub()
				checked = func() {
					for _, branch := range []string{"fleet/clean", "fleet/clash", "fleet/sloppy"} {
						desktop.awaitPull(mock, branch, "Landed on `main`")
					}
				}
			}
			desktop.Fleet("train", "move")
			desktop.Fleet("spawn", "clean", "--repo", "shop", "--tool", "claude-code", "--prompt", "GOAL-CLEAN")
			desktop.Fleet("spawn", "clash", "--repo", "shop", "--tool", "codex", "--prompt", "GOAL-CLASH")
			laptop.Fleet("spawn", "sloppy", "--repo", "shop", "--tool", "claude-code", "--prompt", "GOAL-SLOPPY")
			const writer, reviewer = "your own worktree", "You are reviewing"
			clash := codex.Next("GOAL-CLASH") // its worktree is from before the clean change lands

			review := func(verdict fleettest.Step, shown ...string) {
				request := claude.Next(append(shown, reviewer)...)
				testbin.Contains(desktop.t, request.Text, "!THE-ACCOUNT")
				request.Answer(verdict)
				claude.Next(append(shown, reviewer)...).Answer(fleettest.Say("Done."))
			}
			work(claude, claude.Next("GOAL-CLEAN", writer), "GOAL-CLEAN", "echo CLEAN-LINE >shared")
			work(claude, claude.Next("GOAL-SLOPPY", writer), "GOAL-SLOPPY", "touch bad")
			review(report(state.Approve), "GOAL-CLEAN", "+CLEAN-LINE")
			laptop.await("fleet/clean", state.Landed, "")

			work(codex, clash, "GOAL-CLASH", "echo CLASH-LINE >shared")
			work(codex, codex.Next("did not land").Expect("conflicts with main in shared"), "GOAL-CLASH", "(git merge origin/main; echo BOTH-LINES >shared)")
			work(claude, claude.Next("GOAL-SLOPPY", writer).Expect("the check failed twice"), "GOAL-SLOPPY", "rm bad && echo SLOPPY-LINE >own")
			review(report(state.Approve), "GOAL-CLASH", "+BOTH-LINES")
			review(report(state.Block, state.Finding{Blocking: true, Text: "NEEDS-A-TEST"}), "GOAL-SLOPPY", "+SLOPPY-LINE")
			work(claude, claude.Next("GOAL-SLOPPY", writer).Expect("NEEDS-A-TEST"), "GOAL-SLOPPY", "echo TEST-LINE >test")
			review(report(state.Approve), "NEEDS-A-TEST", "+TEST-LINE")

			laptop.wait()
			laptop.landed("Do goal-clean", "Do goal-clash", "Do goal-sloppy")
			testbin.Contains(laptop.t, laptop.remote.Git("show", "main:shared", "main:own", "main:test"), "BOTH-LINES\nSLOPPY-LINE\nTEST-LINE")
			checked()
		})
	}
}
