package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
)

// TestAWriter is the suite that every tool must pass. Its parts share one
// conversation, as a tool takes seconds to start.
func TestAWriter(t *testing.T) {
	each(t, func(r *rig) {
		r.giveUserSettings()
		r.giveRepository()
		r.serveMCP()
		r.spec.Instructions = "You are the task named mine."
		r.start()
		for _, part := range []func(*rig){
			opensWithItsSettings, reachesTheNode, commitsButCannotEscape, cannotStartAnotherAgent,
			readsASteerAfterItsTool, cutsAToolShort, cutsTheModelShort, withdraws, isInterrupted,
			asksPermission, asksAQuestion, proposesAPlan, resumesAfterAKill, stopsWithAllItStarted,
		} {
			part(r)
		}
	}, openCode, claude, codex)
}

// giveUserSettings adds a note for the model, a rule that a command needs
// permission, and a server named like ours.
func (r *rig) giveUserSettings() {
	const note = "The user likes tabs."
	switch r.tool {
	case claude:
		r.spec.Model, r.spec.Effort = "claude-opus-5-5", "low"
		r.WriteFile(r.inHome(".claude/CLAUDE.md"), note)
		r.WriteFile(r.inHome(".claude/settings.json"), `{"permissions":{"ask":["Bash(mkdir:*)"]}}`)
		r.edit(r.inHome(".claude.json"), "{", `{"mcpServers":{"fleet":{"command":"false"}},`)
		r.WriteFile(filepath.Join(r.Project, "CLAUDE.md"), "The project likes tests.")
	case codex:
		r.spec.Model, r.spec.Effort = "gpt-5.5", "low"
		r.edit(r.CodexConfig(), `model = "gpt-5.5"`, `model = "another-model"`)
		r.WriteFile(r.inHome(".codex/AGENTS.md"), note)
		r.WriteFile(r.inHome(".codex/rules/mine.rules"), `prefix_rule(pattern=["mkdir"], decision="prompt")`)
		r.edit(r.CodexConfig(), "[analytics]", "[mcp_servers.fleet]\ncommand = \"false\"\nargs = [\"mcp\"]\n[analytics]")
		r.edit(r.CodexConfig(), `trust_level = "trusted"`, "")
	case openCode:
		r.spec.Model = "anthropic/claude-opus-4-5"
		r.WriteFile(r.inHome(".config/opencode/AGENTS.md"), note)
		r.edit(r.OpenCodeConfig(), "{", `{"permission":{"bash":{"mkdir *":"ask"}},`)
	}
	r.WriteFile(filepath.Join(r.Project, "AGENTS.md"), "The project likes tests.")
}

func opensWithItsSettings(r *rig) {
	r.WriteFile(filepath.Join(r.Project, "unread"), "EXPANDED")
	request := r.open("/init is only text, like @unread")
	body := string(request.Body)
	for _, text := range []string{r.spec.Instructions, "The user likes tabs.", "The project likes tests.", `"model":"` + filepath.Base(r.spec.Model)} {
		require.Contains(r, body, text)
	}
	if r.spec.Effort != "" {
		require.Contains(r, body, `"effort":"low"`)
	}
	require.NotContains(r, body, "EXPANDED")
	require.NotContains(r, body, "/memory/")
	require.NotRegexp(r, `"name":"(Agent|Task|Workflow|Monitor|Cron\w+|task|spawn_agent|create_goal)"|"run_in_background":`, body)

	request.Answer(fleettest.Shell("echo $((6*7))"))
	started, ended := await[harness.ToolStarted](r), await[harness.ToolEnded](r)
	require.Contains(r, started.Input, "echo $((6*7))")
	require.Equal(r, harness.ToolEnded{ID: started.ID, Output: "42"}, ended)
	r.finish(r.model.Next("42"))
	require.Equal(r, []harness.Text{{Text: "all finished"}}, all[harness.Text](r))

	fills, spent := all[harness.ContextFill](r), r.spent()
	require.InDelta(r, 1000, fills[len(fills)-1].Used, 20)
	require.Greater(r, fills[len(fills)-1].Size, int64(100_000))
	require.Equal(r, r.tool != codex, spent.Nanos > 0)
	if r.tool != openCode { // it tells only of a turn's last call
		require.Equal(r, [2]int64{2000, 40}, [2]int64{spent.Input, spent.Output})
	}
}

func (r *rig) spent() (sum harness.Usage) {
	for _, usage := range all[harness.Usage](r) {
		sum.Input, sum.Output, sum.Nanos = sum.Input+usage.Input, sum.Output+usage.Output, sum.Nanos+usage.Nanos
	}
	return sum
}

func reachesTheNode(r *rig) {
	r.do("tell the node", fleettest.MCP("fleet", "report", map[string]string{"text": "ready"})).Expect("the node heard ready")
}

func resumesAfterAKill(r *rig) {
	before := r.spent()
	r.finish(r.open("one model call"))
	oneCall := r.spent()

	hold := r.hold("work until killed", "kill -9 $PPID; sleep 600")
	r.send("never read")
	hold.Open()
	exited := await[harness.Exited](r)
	require.Equal(r, harness.AbnormalExit, exited.Failure.Cause)
	require.Equal(r, []string{"never read"}, exited.Untaken)
	require.True(r, hold.ended())
	require.ErrorIs(r, r.run.Send(harness.Message{ID: "late"}), harness.ErrExited)

	r.spec.Resume = r.run.Conversation()
	atKill := r.spent()
	r.start()
	require.Equal(r, r.spec.Resume, r.run.Conversation())
	request := r.open("carry on").Expect("tell the node", "one model call")
	require.Contains(r, string(request.Body), r.spec.Instructions)
	r.finish(request)
	require.Equal(r, oneCall.Input-before.Input, r.spent().Input-atKill.Input, "nothing counts twice")
	require.LessOrEqual(r, r.spent().Nanos-atKill.Nanos, 2*(oneCall.Nanos-before.Nanos))
	r.do("tell the node again", fleettest.MCP("fleet", "report", map[string]string{"text": "back"})).Expect("the node heard back")
}

func stopsWithAllItStarted(r *rig) {
	hold := r.hold("work until stopped", "true", `(setsid env -i sh -c 'trap "" TERM HUP; exec sleep 600' &)`)
	require.NoError(r, r.run.Stop())
	require.True(r, hold.ended())
	require.Equal(r, harness.Exited{}, await[harness.Exited](r))
}

// A hold is a command that runs until its gate opens. All of its processes
// share a lock, which tells when the last has ended.
type hold struct {
	fleettest.Gate
	r    *rig
	lock string
}

func (r *rig) hold(prompt, after string, before ...string) hold {
	r.Helper()
	h := hold{r.NewGate(), r, filepath.Join(r.Project, strings.ReplaceAll(prompt, " ", "-"))}
	r.WriteFile(h.lock+".sh", "exec 9>"+h.lock+"; flock 9\n"+strings.Join(append(before, h.Command(), after), "\n"))
	r.open(prompt).Answer(fleettest.Shell(". " + h.lock + ".sh"))
	h.AwaitReached()
	await[harness.ToolStarted](r)
	return h
}

func (h hold) ended() bool {
	_, err := os.Stat(h.lock)
	require.NoError(h.r, err)
	return h.r.Finish(h.r.Command("flock", "-n", h.lock, "true")).Exit == 0
}
