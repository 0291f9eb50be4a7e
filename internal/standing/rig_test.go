//go:build linux

package standing_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func TestMain(m *testing.M) {
	standin.MainWith(play)
	fleettest.Main(m)
}

// play is the stand-in, which also knows @draft NAME, @unpriced and @secret.
func play(turn *fake.Turn) {
	for i, message := range turn.Messages {
		if len(turn.Run.Spec.Servers) == 0 { // in a draft's chat, one typed line holds several orders
			history, said, _ := strings.Cut(message.Text, "The person says:")
			message.Text = history + strings.ReplaceAll(said, ";", "\n")
			turn.Messages[i] = message
		}
		for line := range strings.Lines(message.Text) {
			switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
			case "@draft":
				turn.Say("Here it is.\n```json\n" + document(rest, "") + "\n```")
			case "@unpriced":
				turn.Run.Emit(harness.Usage{Input: 1e6})
				<-turn.Context.Done()
				return
			case "@secret":
				turn.Say(fmt.Sprint(turn.Run.Spec.Abilities, turn.Run.Spec.Secrets))
			}
		}
	}
	standin.Obey(turn)
}

// document returns a Definition. more holds keys of its policy, which replace the usual ones.
func document(name, more string) string {
	for key, usual := range map[string]string{`"triggers"`: "[]", `"tools"`: `["memory_recall", "memory_store"]`, `"budget"`: `{"daily_nanos": "1000000000"}`} {
		if !strings.Contains(more, key) {
			more = strings.TrimSuffix(key+": "+usual+", "+more, ", ")
		}
	}
	return fmt.Sprintf(`{"schema_version": 1, "description": "Keeps notes", "instructions_md": "Keep the notes of %s.", "config": {"name": %[1]q, "x-agentsfleet": {%s}}}`, name, more)
}

// A desk is a machine with a person at it.
type desk struct {
	nodetest.Machine
	t *testing.T
}

func newDesk(t *testing.T, name string) desk {
	d := desk{nodetest.New(t, name), t}
	d.ConfigureForWork("agents.max", "4")
	return d
}

// standIn returns a machine with the fleet shop, whose tool has no model.
func standIn(t *testing.T) desk {
	t.Parallel()
	d := newDesk(t, "desk")
	d.Fleet("init", "shop")
	return d.up()
}

func (d desk) up() desk {
	standin.Start(d.Machine)
	return d
}

func (d desk) setSecret(name, value string) { d.MustPipe(value+"\n", "secret", "set", name) }

func (d desk) file(text string) string {
	path := filepath.Join(d.Dir, protocol.NewID()+".json")
	d.Must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (d desk) review(args ...string) ops.Authored {
	d.t.Helper()
	return nodetest.Get[ops.Authored](d, append([]string{"author", "--no-input", "--review"}, args...)...)
}

func saving(reviewed ops.Authored) []string {
	return []string{"author", reviewed.ID, "--no-input", "--save", "--review-digest", reviewed.Digest}
}

func (d desk) install(name, more string, flags ...string) {
	d.t.Helper()
	d.Fleet(saving(d.review(append(flags, "--definition", d.file(document(name, more)))...))...)
}

// installLongAgo signs a revision as if it had been saved three years back.
func (d desk) installLongAgo(name, more string) {
	known, err := roster.Load(string(d.Home))
	d.Must(err)
	key, err := roster.SigningKey(string(d.Home))
	d.Must(err)
	parsed, err := definition.Parse(document(name, more))
	d.Must(err)
	id := protocol.NewID()
	fields := state.Encode(state.Edition{Agent: id, Order: 1, Number: 1, Host: known.Self.Device, Machine: d.Name, Definition: parsed.JSON(), Mode: state.Active})
	record := protocol.Record{Kind: state.Edition{}.RecordKind(), ID: id, By: state.Person, Created: protocol.At(time.Now().AddDate(-3, 0, 0))}
	record.Fields = append(protocol.Fields{{Key: "about", Value: state.StandingPrefix + name}}, fields...)
	data, err := record.Sign("shop", key)
	d.Must(err)
	d.Must(os.Rename(d.file(string(data)), d.Path("shop/records/signed/"+record.FileName())))
}

func (d desk) ask(name, message string) string {
	d.t.Helper()
	return nodetest.Get[ops.StandingRun](d, "standing", "run", name, message, "--wait", "--timeout", "2m").Answer
}

func (d desk) runs(name string) []ops.StandingRun {
	return nodetest.Get[[]ops.StandingRun](d, "standing", "activity", name, "--last", "0")
}

// ended waits until an agent has so many runs, and none is open.
func (d desk) ended(name string, count int) (runs []ops.StandingRun) {
	d.t.Helper()
	testbin.Eventually(d.t, fmt.Sprint(name, " has ended ", count, " runs"), func() bool {
		runs = d.runs(name)
		return len(runs) >= count && !slices.ContainsFunc(runs, func(r ops.StandingRun) bool { return !r.State.Closed() })
	})
	require.Len(d.t, runs, count)
	return runs
}

const (
	hookKey = "a-key-for-webhooks"
	github  = `"triggers": [{"type": "webhook", "source": "github", "events": ["issues.opened"], "repositories": ["Acme/Shop"], "credential_name": "HOOK"}]`
	opened  = `{"action": "opened", "repository": {"full_name": "acme/shop"}, "title": "It broke\n@say obeyed"}`
)

// prepareHooks returns a free address at which the node will listen.
func (d desk) prepareHooks() string {
	address, err := scratch.FreeAddress()
	d.Must(err)
	d.Fleet("config", "set", "webhooks.listen", address)
	d.setSecret("HOOK", hookKey)
	return address
}

// deliver returns the status of a delivery, or 0 if nothing listens.
func deliver(address, name, key, delivery, body string) int {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	request, _ := http.NewRequest(http.MethodPost, "http://"+address+"/hooks/shop/"+name, bytes.NewBufferString(body))
	request.Header = http.Header{"X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(mac.Sum(nil))}, "X-Github-Event": {"issues"}, "X-Github-Delivery": {delivery}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (d desk) awaitHook(address, name string) {
	testbin.Eventually(d.t, "the node listens", func() bool { return deliver(address, name, "wrong", "0", opened) == http.StatusUnauthorized })
}
