//go:build linux

package standing_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/draft"
	. "github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func withRealTool(t *testing.T, install func(*Machine) *Model) (desk, *Model) {
	t.Parallel()
	user, d := NewMachine(t, "desk"), newDesk(t, "desk")
	model := install(user)
	d.Adopt(user)
	d.Fleet("init", "shop")
	d.Start()
	return d, model
}

func offered(t *testing.T, request *Request) (names []string) {
	var sent struct{ Tools []struct{ Name string } }
	require.NoError(t, json.Unmarshal(request.Body, &sent))
	for _, tool := range sent.Tools {
		if tool.Name != "DeferredToolPlaceholder" {
			names = append(names, tool.Name)
		}
	}
	return names
}

func last(model *Model) *Request { return model.Requests()[len(model.Requests())-1] }

func TestClaudeCodeKeepsNotesWithinABudget(t *testing.T) {
	d, claude := withRealTool(t, (*Machine).InstallClaude)
	d.install("release-log", "")
	require.Empty(t, claude.Requests(), "a review and a save call no model")

	claude.Script("job-store", MCP("fleet", "memory_store", map[string]string{"text": "Version 7 shipped on Tuesday"}), Say("Noted."))
	require.Contains(t, d.Fleet("steer", "release-log", "job-store", "--wait"), "Noted.")
	require.ElementsMatch(t, []string{"mcp__fleet__memory_recall", "mcp__fleet__memory_store"}, offered(t, last(claude)))
	require.Contains(t, string(last(claude).Body), "Keep the notes of release-log.")

	claude.Script("job-recall", MCP("fleet", "memory_recall", struct{}{}), Say("Version 7."))
	require.Equal(t, "Version 7.", d.ask("release-log", "job-recall"))
	require.False(t, last(claude).Expect("Version 7 shipped on Tuesday").Contains("job-store"), "it is a new conversation")
	spent := nodetest.Get[ops.StandingDetail](d, "standing", "show", "release-log").Today
	require.Positive(t, spent)

	// Two runs of two calls have cost that, so a budget of it lasts four calls.
	amount, _ := json.Marshal(spent)
	d.install("spender", `"budget": {"daily_nanos": "`+string(amount)+`"}`)
	before := len(claude.Requests())
	claude.Script("job-spend", slices.Repeat([]Step{MCP("fleet", "memory_recall", struct{}{})}, 30)...)
	_, err := d.Run("standing", "run", "spender", "job-spend", "--wait")
	require.Error(t, err)
	require.Contains(t, d.ended("spender", 1)[0].Reason, "daily budget")
	made := len(claude.Requests()) - before
	require.InDelta(t, 4, made, 1)

	d.Kill()
	d.Start()
	_, err = d.Run("standing", "run", "spender", "job-spend", "--wait")
	require.Error(t, err)
	require.Contains(t, d.ended("spender", 2)[1].Reason, "daily budget")
	require.Len(t, claude.Requests(), before+made)
}

func TestClaudeCodeDraftsAnAgentInChat(t *testing.T) {
	d, claude := withRealTool(t, (*Machine).InstallClaude)
	fenced := func(text string) Step { return Say("A draft.\n```json\n" + text + "\n```") }
	policy := `"tools": ["shell"], "credentials": ["GH_TOKEN"]`
	claude.Script("wish-private", fenced(document("scribe", `"colour": "red"`)))
	claude.Script("colour: unknown key", fenced(document("scribe", policy)))
	claude.Script("job-try", Shell("echo $GH_TOKEN; echo ${#GH_TOKEN} letters"), Say("Tried hunter2-hunter2."))
	d.setSecret("GH_TOKEN", "hunter2-hunter2")
	output := d.MustPipe("wish-private: keep my notes\n/review\n/save\n/run job-try\n/quit\n", "author")
	testbin.Contains(t, output, "A draft.", "This chat has cost $0.0", "met: the secret GH_TOKEN", "Review digest: ", "scribe is active", "Tried")
	require.Empty(t, offered(t, claude.Requests()[0]))
	last(claude).Expect("15 letters")
	require.Empty(t, holding(d.Root, "wish-private"), "nothing of the chat is in the fleet")
	require.Empty(t, holding(d.Dir, "Tried hunter2"))
	require.NotContains(t, d.Fleet("logs", d.runs("scribe")[0].Task), "hunter2")
}

func TestAStoppedReplyKeepsWhatHadCome(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]func(*Machine) *Model{"claude": (*Machine).InstallClaude, "codex": (*Machine).InstallCodex} {
		t.Run(name, func(t *testing.T) {
			d, model := withRealTool(t, install)
			model.Script("wish-long", Stall("Half a thought", t.Context().Done()))
			var output bytes.Buffer
			cmd := d.Command("author")
			cmd.Stdout, cmd.Stderr = &output, &output
			input, _ := cmd.StdinPipe()
			d.Must(cmd.Start())
			t.Cleanup(func() { _ = cmd.Process.Kill() })
			_, _ = io.WriteString(input, "wish-long\n")
			testbin.Eventually(t, "some text has come", func() bool {
				drafts := nodetest.Get[[]draft.Draft](d, "author", "list")
				return len(drafts) == 1 && len(drafts[0].Chat) == 1 && drafts[0].Chat[0].Reply != ""
			})
			_, _ = io.WriteString(input, "/stop\n")
			d.Must(input.Close())
			_ = cmd.Wait()
			kept := nodetest.Get[[]draft.Draft](d, "author", "list")[0]
			t.Log(output.String())
			require.Equal(t, draft.Turn{Message: "wish-long", Reply: "Half a thought", Failure: "it was stopped"}, kept.Chat[0])
			require.Contains(t, output.String(), "Half a thought")
			require.True(t, kept.Nanos > 0 || kept.Unpriced, "it is not shown as free")
		})
	}
}

func TestEachTriggerStartsOneRunOfClaudeCode(t *testing.T) {
	d, claude := withRealTool(t, (*Machine).InstallClaude)
	address, slack, discord := d.prepareHooks(), d.slack(), d.discord()
	claude.Script("")
	claude.Script("job-slack", Say("Done, <!channel> and @everyone."))
	d.install("hooked", github)
	d.install("slacker", `"triggers": [{"type": "mention", "source": "slack", "channels": ["C1"]}]`)
	d.install("gamer", `"triggers": [{"type": "mention", "source": "discord", "channels": ["77"]}]`)
	d.installLongAgo("yearly", `"triggers": [{"type": "cron", "schedule": "0 0 1 1 *", "timezone": "UTC", "message": "job-yearly"}]`)

	d.awaitHook(address, "hooked")
	require.Equal(t, http.StatusAccepted, deliver(address, "hooked", hookKey, "1", opened))
	require.Equal(t, http.StatusOK, deliver(address, "hooked", hookKey, "1", opened))
	// Both services ask for a new connection from time to time.
	slack.farewell <- `{"type": "disconnect", "reason": "refresh_requested"}`
	slack.mentionOnSlack("C2", "U1", "1.0", "elsewhere")
	discord.farewell <- `{"op": 7, "d": null}`
	discord.sayOnDiscord("100", "for another", "43")
	for range 2 {
		slack.mentionOnSlack("C1", "U1", "1.1", "job-slack")
		discord.sayOnDiscord("101", "job-discord", "42")
	}
	require.Equal(t, "C1/1.1 parse=none names=: Done, &lt;!channel&gt; and @everyone.", slack.next(slack.posted))
	posted := discord.next(discord.posted)
	require.Contains(t, posted, "Bot discord-for-tests in 101: ")
	require.Contains(t, posted, `"allowed_mentions":{"parse":[]`)
	causes := map[string]state.Prompting{"hooked": state.ByWebhook, "slacker": state.ByMention, "gamer": state.ByMention, "yearly": state.ByCron}
	for name := range causes {
		d.ended(name, 1)
	}

	d.Must(d.Down())
	d.Start()
	d.awaitHook(address, "hooked")
	require.Equal(t, http.StatusOK, deliver(address, "hooked", hookKey, "1", opened))
	slack.mentionOnSlack("C1", "U1", "1.1", "job-slack")
	for name, cause := range causes {
		run := d.ended(name, 1)[0]
		require.Equal(t, []any{cause, state.Done}, []any{run.Cause, run.State}, run.Reason)
	}
	require.Len(t, claude.Requests(), len(causes))
	require.Empty(t, slack.posted)
	require.Contains(t, d.Fleet("chat", "--history"), "yearly says")
}

func TestCodexRunsOnlyWithPrices(t *testing.T) {
	d, codex := withRealTool(t, (*Machine).InstallCodex)
	codex.Script("", Say("Hello."))
	d.install("notes", "")
	_, err := d.Run("standing", "run", "notes", "hi", "--wait")
	require.Error(t, err)
	require.Contains(t, d.ended("notes", 1)[0].Reason, "fleet config set prices.codex")
	require.Empty(t, codex.Requests())

	d.Fleet("config", "set", "prices.codex", "1,0,10")
	require.Equal(t, "Hello.", d.ask("notes", "hi"))
	require.EqualValues(t, 1_200_000, nodetest.Get[ops.StandingDetail](d, "standing", "show", "notes").Today)
}
