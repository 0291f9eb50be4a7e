//go:build linux

package standing_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// limitsTheNextPost returns how long the bot then waits, which must be 2 seconds.
func (s *chatServer) limitsTheNextPost(say func()) time.Duration {
	limited, again := make(chan time.Time, 1), make(chan time.Time, 1)
	for _, at := range []chan time.Time{limited, again} {
		s.refusals <- func(w http.ResponseWriter, r *http.Request) {
			at <- time.Now()
			w.Header().Set("Retry-After", "2")
			answering(http.StatusTooManyRequests, `{"ok": false, "error": "ratelimited", "retry_after": 2.0}`)(w, r)
		}
	}
	say()
	s.next(s.posted)
	return (<-again).Sub(<-limited)
}

func (d desk) inputs() (texts []string) {
	for _, message := range nodetest.Get[[]state.Message](d, "chat", "--history") {
		if message.Voice == state.InputVoice {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func TestDirectMessagesAndRefusalsOnSlack(t *testing.T) {
	d := running(t)
	d.Fleet("lead", "start")
	slack := d.slack()
	d.setSecret("SLACK_APP_TOKEN", "xoxb-in-the-wrong-place")
	d.Fleet("config", "set", "chat.slack.people", "U1")
	d.AwaitOutput("cannot connect to slack: not_allowed_token_type", "chat", "--history")
	d.setSecret("SLACK_APP_TOKEN", "xapp-for-tests")

	const direct = `"type": "message", "channel_type": "im", "channel": "D1", "user": "U1", `
	slack.tellOnSlack("1.0", `"type": "of_a_newer_kind"`)
	slack.tellOnSlack("1.1", direct+`"text": "its own answer", "bot_id": "B1"`)
	slack.tellOnSlack("1.2", direct+`"text": "a notice", "subtype": "pinned_item"`)
	slack.tellOnSlack("1.3", direct+`"text": "a &lt; b &amp;&amp; c", "subtype": "file_share"`)
	require.Equal(t, "D1/1.3 parse=none names=: ok", slack.next(slack.posted))
	require.Equal(t, []string{"a < b && c"}, d.inputs())

	require.GreaterOrEqual(t, slack.limitsTheNextPost(func() { slack.tellOnSlack("1.4", direct+`"text": "again"`) }), 2*time.Second)
	slack.refusals <- answering(http.StatusOK, `{"ok": false, "error": "token_revoked"}`)
	slack.tellOnSlack("1.5", direct+`"text": "once more"`)
	d.AwaitOutput("cannot answer on slack: token_revoked", "chat", "--history")
}

func TestDirectMessagesAndRefusalsOnDiscord(t *testing.T) {
	d := running(t)
	d.Fleet("lead", "start")
	discord := d.discord()
	d.setSecret("DISCORD_BOT_TOKEN", "one-that-was-reset")
	d.Fleet("config", "set", "chat.discord.people", "5")
	d.AwaitOutput("cannot connect to discord: Authentication failed", "chat", "--history")
	discord.greetings <- `{"op": 7, "d": null}`
	d.setSecret("DISCORD_BOT_TOKEN", "discord-for-tests")

	direct := func(id string, kind int, text string) {
		discord.events <- fmt.Sprintf(`{"op": 0, "s": 2, "t": "MESSAGE_CREATE", "d": {"id": %q, "type": %d, "channel_id": "88", "content": %q, "author": {"id": "5"}}}`, id, kind, text)
	}
	const typed, pinned = 0, 6
	direct("100", pinned, "a notice")
	direct("101", typed, "hello")
	require.Contains(t, discord.next(discord.posted), ` in 88: {"content":"ok"`)
	require.Equal(t, []string{"hello"}, d.inputs())

	require.GreaterOrEqual(t, discord.limitsTheNextPost(func() { direct("102", typed, "again") }), 2*time.Second)
	discord.refusals <- answering(http.StatusForbidden, `{"code": 50013, "message": "Missing Permissions"}`)
	discord.refusals <- answering(http.StatusBadRequest, `{"code": 160002, "message": "Cannot reply without permission to read message history"}`)
	discord.sayOnDiscord("103", "in a channel", "42")
	plain := discord.next(discord.posted)
	require.Contains(t, plain, " in 77: ")
	require.NotContains(t, plain, "message_reference")
}

func TestAWebhookIsAskedForAgainUntilItsSecretIsSet(t *testing.T) {
	d := running(t)
	address := d.prepareHooks()
	d.install("hooked", github)
	d.awaitHook(address, "hooked")
	d.Fleet("secret", "remove", "HOOK")
	answers := func(status int) {
		testbin.Eventually(t, http.StatusText(status), func() bool { return deliver(address, "hooked", "another-long-key", "1", opened) == status })
	}
	answers(http.StatusServiceUnavailable)
	d.setSecret("HOOK", "another-long-key")
	answers(http.StatusAccepted)
}
