//go:build linux

package standing_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func (d desk) addRepo() {
	checkout, _ := d.MakeRepo()
	d.Fleet("repo", "add", checkout, "--unconfined")
}

// running returns a machine that may run the stand-in even with no sandbox.
func running(t *testing.T) desk {
	d := standIn(t)
	d.addRepo()
	return d
}

func TestTheLifeOfAnAgentOnAnotherMachine(t *testing.T) {
	t.Parallel()
	laptop, host := newDesk(t, "laptop"), newDesk(t, "host").up()
	nodetest.Pair("shop", laptop.Machine, host.Machine)
	host.addRepo()
	laptop.install("notes", "", "--on", "host")
	laptop.ask("notes", `@call memory_store {"text": "a private note"}`)
	require.Contains(t, laptop.ask("notes", `@call memory_forget {"text": "private"}`), "unknown tool")
	require.Contains(t, host.Fleet("standing", "show", "notes"), "a private note")

	gate := filepath.Join(host.Dir, "gate")
	laptop.Fleet("standing", "run", "notes", "@say begun\n@gate "+gate+"\n"+`@call memory_forget {"text": "private"}`, "--key", "k")
	laptop.Refuses("different request", "standing", "run", "notes", "other", "--key", "k")
	testbin.Eventually(t, "it runs", func() bool { return laptop.runs("notes")[2].Task != "" })
	laptop.Fleet(saving(laptop.review("--from", "notes", "--definition", laptop.file(document("notes", `"tools": ["memory_forget"]`))))...)
	host.AwaitOutput("revision 2", "standing", "show", "notes")
	laptop.Fleet("standing", "run", "notes", `@call memory_forget {"text": "no such words"}`)
	host.Must(os.WriteFile(gate, nil, 0o600))
	runs := laptop.ended("notes", 4)
	require.Equal(t, []int{1, 2}, []int{runs[2].Revision, runs[3].Revision})
	require.Contains(t, runs[2].Answer, "unknown tool", "a run keeps its revision")
	require.Contains(t, runs[3].Answer, "no entry")

	laptop.Fleet("join", "--as", "peer")
	laptop.AwaitOutput("notes", "who")
	laptop.Fleet("send", "--as", "peer", "--to", "notes", "--subject", "Hello", "--body", "What is new?")
	laptop.AwaitOutput("Answer from notes", "inbox", "--as", "peer")

	laptop.Fleet("standing", "pause", "notes")
	laptop.Refuses("is paused", "steer", "notes", "hello")
	laptop.Fleet("standing", "resume", "notes")
	laptop.Fleet("steer", "notes", "@say begun\n@gate never")
	testbin.Eventually(t, "it runs", func() bool {
		log, _ := laptop.Run("logs", laptop.runs("notes")[5].Task)
		return strings.Contains(log, "begun")
	})
	require.Equal(t, laptop.runs("notes")[5].Task, nodetest.Get[ops.Steer](laptop, "steer", "notes", "And this").Task, "a steer joins the conversation")
	laptop.Refuses("kill notes` first", "standing", "delete", "notes")
	laptop.Fleet("standing", "kill", "notes")
	require.Equal(t, "it was killed", laptop.ended("notes", 6)[5].Reason)
	laptop.Refuses("final", "standing", "resume", "notes")
	laptop.Fleet("standing", "delete", "notes")
	testbin.Eventually(t, "its memory is gone", func() bool { return holding(filepath.Join(string(host.Home), "standing"), "private note") == nil })
	laptop.install("notes", "", "--on", "host")
	require.NotContains(t, laptop.ask("notes", "@call memory_recall {}"), "private")
}

func TestBudgetsAndGrants(t *testing.T) {
	d := running(t)
	testbin.WithinOneDay()
	d.install("notes", "")
	_, err := d.Run("standing", "run", "notes", "@unpriced", "--wait")
	require.Error(t, err)
	require.Contains(t, d.ended("notes", 1)[0].Reason, "needs prices")
	records := d.Ledger("shop")
	testbin.Eventually(t, "the worktree of the failed run is freed", func() bool {
		d.Must(records.Refresh())
		return state.Tasks(records.Entries(state.TaskPrefix))[0].Cleaned
	})
	d.Fleet("config", "set", "prices.stand-in", "1.5,0,0")
	_, err = d.Run("standing", "run", "notes", "@unpriced", "--wait")
	require.Error(t, err)
	require.Contains(t, d.ended("notes", 2)[1].Reason, "its daily budget of $1.00 is spent")
	require.Contains(t, d.Fleet("standing", "list"), "active, budget spent")
	output, _ := d.Pipe("", "steer", "nots", "hi")
	require.Contains(t, output, "notes")
	require.NotContains(t, output, d.runs("notes")[0].Task)

	d.setSecret("MINE", "the-granted-one")
	d.setSecret("OTHER", "the-other-one")
	d.install("aide", `"tools": ["approved_run"], "credentials": ["MINE"]`)
	require.Equal(t, "[] map[]", d.ask("aide", "@secret\n@stamp"), "only a shell gets a secret")
	require.Contains(t, d.ask("aide", `@call approved_run {"command": "true", "class": "money", "reason": "r", "secrets": ["OTHER"]}`), "not among your credentials")
	d.Fleet("standing", "run", "aide", `@call approved_run {"command": "touch sent", "class": "irreversible", "reason": "r", "secrets": ["MINE"]}`)
	d.AwaitOutput("touch sent", "needs")
	d.Fleet("deny", nodetest.Get[[]ops.Gate](d, "approve")[0].ID)
	require.Contains(t, d.ended("aide", 3)[2].Answer, "denied")

	const passphrase = "a long passphrase\n"
	d.MustPipe(passphrase+passphrase, "key", "create")
	d.Fleet("standing", "run", "aide", `@call approved_run {"command": "echo ${#MINE} letters: $MINE", "class": "credential", "reason": "r", "secrets": ["MINE"]}`)
	d.AwaitOutput("letters", "needs")
	gates := nodetest.Get[[]ops.Gate](d, "approve")
	d.MustPipe(passphrase, "approve", gates[len(gates)-1].ID, "--yes")
	answer := d.ended("aide", 4)[3].Answer
	require.Contains(t, answer, "15 letters")
	require.NotContains(t, answer, "the-granted-one")

	d.Fleet("config", "set", "budgets.shop.daily", "$1.50")
	_, err = d.Run("standing", "run", "aide", "hello", "--wait")
	require.Error(t, err)
	require.Contains(t, d.ended("aide", 5)[4].Reason, "the fleet's daily budget")
	d.Fleet("spawn", "worker", "--repo", "shop", "--kind", "read", "--prompt", "hello")
	d.AwaitOutput("the fleet's daily budget", "needs")
}

func TestWebhooks(t *testing.T) {
	d := running(t)
	address := d.prepareHooks()
	d.install("plain", "")
	require.Equal(t, "ok", d.ask("plain", "hello"))
	require.Zero(t, deliver(address, "plain", hookKey, "1", opened), "nothing listens until it is needed")

	d.install("hooked", github)
	d.awaitHook(address, "hooked")
	require.Equal(t, http.StatusNotFound, deliver(address, "plain", hookKey, "1", opened))
	require.Equal(t, http.StatusOK, deliver(address, "hooked", hookKey, "1", strings.Replace(opened, "opened", "closed", 1)))
	require.Equal(t, http.StatusOK, deliver(address, "hooked", hookKey, "1", strings.Replace(opened, "acme", "other", 1)))
	largest := `{"action": "opened", "repository": "acme/shop", "text": "` + "\xff\u0085" + strings.Repeat(`\"`, 1<<20) + `"}`
	require.Equal(t, http.StatusAccepted, deliver(address, "hooked", hookKey, "1", largest))
	require.Equal(t, "ok", d.ended("hooked", 1)[0].Answer)
	require.Equal(t, http.StatusOK, deliver(address, "hooked", hookKey, "replayed", largest))
	require.Equal(t, http.StatusAccepted, deliver(address, "hooked", hookKey, "form", url.Values{"payload": {opened}}.Encode()))
	d.ended("hooked", 2)

	const burst = 1000
	d.Fleet("standing", "pause", "hooked")
	var senders errgroup.Group
	senders.SetLimit(16)
	for i := range burst + 100 {
		senders.Go(func() error {
			assert.Contains(t, []int{http.StatusAccepted, http.StatusOK}, deliver(address, "hooked", hookKey, fmt.Sprint("burst-", i), fmt.Sprintf(`{"number": %d, %s`, i%burst, opened[1:])))
			return nil
		})
	}
	d.Must(senders.Wait())
	d.Kill()
	require.Equal(t, burst, nodetest.Get[ops.StandingDetail](d, "standing", "show", "hooked").Queued)
}

func TestEventsWaitWhileAnEditIsInstalling(t *testing.T) {
	d := running(t)
	address := d.prepareHooks()
	d.install("edited", github)
	d.Refuses("", saving(d.review("--from", "edited", "--definition", d.file(document("edited", github+`, "credentials": ["NEW"]`))))...)
	d.Must(d.Down())
	d.up() // so that no listener is left from the first revision
	d.awaitHook(address, "edited")
	require.Equal(t, http.StatusAccepted, deliver(address, "edited", hookKey, "1", opened))
	require.Contains(t, d.Fleet("standing", "list"), "installing, lacks the secret NEW")
	d.setSecret("NEW", "a-long-secret")
	d.Fleet("standing", "resume", "edited")
	require.Equal(t, "ok", d.ended("edited", 1)[0].Answer)
}

func TestListedPeopleTalkToTheLeadButApproveNothing(t *testing.T) {
	d := running(t)
	d.Fleet("config", "set", "chat.slack.people", "U1")
	d.Fleet("lead", "start")
	slack := d.slack()
	slack.mentionOnSlack("C1", "U2", "1.0", "from a stranger")
	slack.mentionOnSlack("C1", "U1", "1.1", "yes")
	require.Equal(t, "C1/1.1 parse=none names=: ok", slack.next(slack.posted))
	chat := nodetest.Get[[]state.Message](d, "chat", "--history")
	chat = slices.DeleteFunc(chat, func(m state.Message) bool { return m.Voice == state.LeadVoice })
	require.Len(t, chat, 1)
	require.Equal(t, []any{state.InputVoice, "yes"}, []any{chat[0].Voice, chat[0].Text})
}
