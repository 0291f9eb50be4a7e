package tools_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/tools"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/testbin"
)

func refuse(status int, kind, message string, headers ...string) fleettest.Step {
	step := fleettest.Fail(status, fmt.Sprintf(`{"type":"error","error":{"type":%q,"code":%[1]q,"message":%q}}`, kind, message))
	return withHeaders(step, headers...)
}

func withHeaders(step fleettest.Step, pairs ...string) fleettest.Step {
	step.Header = http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		step.Header.Set(pairs[i], pairs[i+1])
	}
	return step
}

// failsWith plays a turn in which every model call gets the same answer.
func (r *rig) failsWith(cause harness.Cause, step fleettest.Step) harness.Failure {
	r.Helper()
	prompt := fmt.Sprint("attempt ", len(r.seen()), ".")
	r.model.Script("", slices.Repeat([]fleettest.Step{step}, 30)...)
	r.send(prompt)
	failure := await[harness.TurnEnded](r).Failure
	require.NotNil(r, failure)
	require.Equal(r, cause, failure.Cause, failure.Message)
	return *failure
}

func TestFailuresAreClassified(t *testing.T) {
	each(t, func(r *rig) {
		r.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
		r.start()
		require.Contains(r, r.failsWith(harness.ModelError, refuse(400, "invalid_request_error", "no such thing")).Message, "no such thing")
		r.failsWith(harness.NotLoggedIn, refuse(401, "authentication_error", "invalid x-api-key"))
		r.failsWith(harness.Passing, refuse(429, "rate_limit_error", "rate limit: slow down", "retry-after-ms", "1"))
		if r.tool != openCode { // it waits ever longer between tries
			r.failsWith(harness.Passing, refuse(500, "api_error", "boom"))
			r.failsWith(harness.Passing, fleettest.Drop())
		}
		if r.tool == claude {
			r.failsWith(harness.NotLoggedIn, refuse(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."))
		}
		r.failsWith(harness.ContextFull, refuse(400, "context_length_exceeded", "prompt is too long: 1100000 tokens > 1000000 maximum"))

		r.model.Script("", fleettest.Say("back again"))
		r.send("the run lives on")
		require.Nil(r, await[harness.TurnEnded](r).Failure)
	}, openCode, claude, codex)
}

func TestAUsageLimitSaysWhenItLifts(t *testing.T) {
	each(t, func(r *rig) {
		resets := time.Now().Add(time.Hour).Truncate(time.Second)
		at := strconv.FormatInt(resets.Unix(), 10)
		const unified, primary = "anthropic-ratelimit-unified-", "x-codex-primary-"
		window := func(status, share, percent string) []string {
			return []string{unified + "status", status, unified + "reset", at, unified + "representative-claim", "five_hour",
				unified + "5h-utilization", share, unified + "5h-reset", at,
				primary + "used-percent", percent, primary + "window-minutes", "300", primary + "reset-at", at}
		}
		// Only a subscription has windows, and its login is a file.
		delete(r.Env, "ANTHROPIC_API_KEY")
		login := `{"claudeAiOauth":{"accessToken":"first","refreshToken":"r","expiresAt":9999999999999,"scopes":["user:inference"],"subscriptionType":"max"}}`
		r.WriteFile(r.inHome(".claude/.credentials.json"), login)
		r.start()

		r.open("within the limit").Answer(withHeaders(fleettest.Say("fine"), window("allowed", "0.42", "42")...))
		require.Equal(r, harness.Limit{Window: "5h", Used: 0.42, Resets: resets}, await[harness.Limit](r))
		await[harness.TurnEnded](r)
		failure := r.failsWith(harness.UsageLimit, refuse(429, "usage_limit_reached", "limit", window("rejected", "1.0", "100")...))
		require.Equal(r, resets, failure.Resets)

		if r.tool == claude {
			private := filepath.Join(r.spec.State, "tool", "claude_config_dir", ".credentials.json")
			r.edit(r.inHome(".claude/.credentials.json"), "9999999999999", "1111111111111")
			testbin.Eventually(r, "the run has the login that is due", func() bool { return strings.Contains(r.ReadFile(private), "1111111111111") })
			r.edit(private, "first", "renewed")
			testbin.Eventually(r, "the user has the renewed login", func() bool {
				return strings.Contains(r.ReadFile(r.inHome(".claude/.credentials.json")), "renewed")
			})
		}
	}, claude, codex)
}

func TestAnUnknownConversationCannotResume(t *testing.T) {
	each(t, func(r *rig) {
		r.spec.Resume = "0b5c6a0e-6f0a-4a43-9b1f-3e1f6f1c2d3e"
		var failure *harness.Failure
		require.ErrorAs(r, r.tryStart(), &failure)
		require.Equal(r, harness.CannotResume, failure.Cause, failure.Message)
	}, openCode, claude, codex)
}

func TestAProbeFindsTheVersionAndModels(t *testing.T) {
	each(t, func(r *rig) {
		if r.tool == codex {
			r.edit(r.CodexConfig(), `model_provider = "scripted"`, "")
		}
		info, err := r.harness().Probe(r.Context(), r.Environ())
		require.NoError(r, err)
		require.FileExists(r, info.Path)
		require.NoFileExists(r, r.inHome(".local/share/opencode/opencode.db"))
		require.Contains(r, r.ReadFile(filepath.Join(testbin.Module(), ".ci", "install-agents")), "@"+info.Version)
		require.Regexp(r, `^\d+\.\d+\.\d+$`, info.Version)
		require.Contains(r, info.Models, map[string]string{claude: "sonnet", codex: "gpt-5.5", openCode: "anthropic/claude-sonnet-4-5"}[r.tool])
		if r.tool != openCode { // an ACP agent judges the effort when it starts
			require.Subset(r, info.Efforts, []string{"low", "high"})
		}
	}, openCode, claude, codex)
}

func TestAToolThatCannotServeSaysWhatToDo(t *testing.T) {
	each(t, func(r *rig) {
		refusal := func(cause harness.Cause) string {
			var failure *harness.Failure
			require.ErrorAs(r, r.tryStart(), &failure)
			require.Equal(r, cause, failure.Cause, failure.Message)
			return failure.Message
		}
		r.wrap(`case "$*" in *--version) echo 0.1.2;; *) echo unknown option >&2; exit 1;; esac`)
		require.Regexp(r, r.tool+` 0.1.2 is not supported, as fleet needs [\d.]+ or newer: run .npm install -g`, refusal(harness.Unusable))
		r.wrap(`echo broken settings >&2; exit 3`)
		require.Contains(r, refusal(harness.AbnormalExit), "(exit status 3): broken settings")
		r.settings["tools."+r.tool+".command"] = "nowhere"
		require.Contains(r, refusal(harness.Unusable), "fleet config set tools."+r.tool+".command PATH")
	}, openCode, claude, codex)
}

func TestToolsAreFoundByName(t *testing.T) {
	settings := home.Settings{"tools.gemini.command": "gemini --acp", "tools.codex.command": "'unclosed"}
	require.Equal(t, []string{claude, codex, openCode, "gemini"}, tools.Names(settings))
	_, err := tools.Find(settings, "gemni")
	require.EqualError(t, err, `unknown tool "gemni": did you mean gemini?`)
	_, err = tools.Find(settings, codex)
	require.ErrorContains(t, err, "tools.codex.command: Unterminated")
}
