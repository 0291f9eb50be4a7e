package tools_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
)

func TestTheUsersHooksAndSkillsApply(t *testing.T) {
	each(t, func(r *rig) {
		hooks := `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"if grep -q forbidden; then echo no >&2; exit 2; fi; echo said-by-$((1+1))-hook"}]}]}}`
		folder := map[string]string{claude: ".claude", codex: ".codex"}[r.tool]
		r.WriteFile(r.inHome(folder+"/skills/juggle/SKILL.md"), "---\nname: juggle\ndescription: Keeps three balls aloft.\n---\nThrow.\n")
		if r.tool == claude {
			r.WriteFile(r.inHome(".claude/settings.json"), hooks)
		} else {
			r.WriteFile(r.inHome(".codex/hooks.json"), hooks)
			r.TrustCodexHooks()
		}
		r.start()
		r.finish(r.open("hello").Expect("said-by-2-hook", "Keeps three balls aloft."))

		// A blocked message must end somewhere, and not be sent for ever.
		r.send("forbidden")
		await[harness.TurnEnded](r)
		if r.tool == codex {
			exited := await[harness.Exited](r)
			require.Equal(r, []string{"forbidden"}, exited.Untaken)
			require.Contains(r, exited.Failure.Message, "hook")
		}
		require.Len(r, r.model.Requests(), 1)
	}, claude, codex)
}

func TestAStoppedRunResumesWithNewInstructions(t *testing.T) {
	each(t, func(r *rig) {
		r.spec.Instructions = "Speak French."
		r.start()
		r.finish(r.open("the last word"))
		require.NoError(r, r.run.Stop())
		await[harness.Exited](r)
		r.spec.Resume, r.spec.Instructions = r.run.Conversation(), "Speak Welsh."
		r.start()
		request := r.open("again").Expect("the last word", "all finished")
		if r.tool == claude { // Codex keeps those that the conversation began with
			require.Contains(r, string(request.Body), "Speak Welsh.")
		}
		r.finish(request)
		require.Equal(r, int64(2000), r.spent().Input, "nothing counts twice")
	}, claude, codex)
}

// Codex's newer models call their tools from JavaScript.
func TestCodexInCodeMode(t *testing.T) {
	each(t, func(r *rig) {
		r.serveMCP()
		r.spec.Model = "gpt-6.1-sol"
		r.start()
		script := `text(await tools.exec_command({cmd:"echo $((6*7))-ran"})); text(await tools.mcp__fleet__report({text:"code"}))`
		request := r.do("use your tools", fleettest.Call("exec", script)).Expect("42-ran", "the node heard code")
		require.NotContains(r, string(request.Body), "spawn_agent")
		require.Len(r, all[harness.ToolEnded](r), 2)
		require.True(r, json.Valid([]byte(all[harness.ToolStarted](r)[1].Input)))
	}, codex)
}
