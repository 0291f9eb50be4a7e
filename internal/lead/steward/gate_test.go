package steward_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func contains(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

// withAgent gives a machine's commands an ssh-agent of the test's own, with one key.
func (h host) withAgent(kind string) {
	h.t.Helper()
	dir, err := os.MkdirTemp("", "agent") // a socket's path is short
	h.Must(err)
	socket := filepath.Join(dir, "s")
	agent := exec.Command(testbin.Need(h.t, "ssh-agent"), "-D", "-a", socket)
	agent.Env = h.Env
	h.Must(agent.Start())
	h.t.Cleanup(func() { _, _, _ = agent.Process.Kill(), agent.Wait(), os.RemoveAll(dir) })
	testbin.Eventually(h.t, "the ssh-agent listens", func() bool { return testbin.Exists(socket) })
	h.Env = append(h.Env, "SSH_AUTH_SOCK="+socket)
	h.Shell("ssh-keygen -q -N '' -t " + kind + " -f " + dir + "/key && ssh-add -q " + dir + "/key")
}

// gate has the lead ask to run a command, and returns its id.
func (h host) gate(command string, more with) string {
	h.t.Helper()
	input := with{"command": command, "class": "irreversible", "reason": "it was asked for", "dir": "~"}
	for key, value := range more {
		input[key] = value
	}
	h.Says(h.do("gated_run", input), "waiting for the person's approval")
	gates := nodetest.Get[[]ops.Gate](h, "approve")
	return gates[len(gates)-1].ID
}

func (h host) runs(file string) int {
	data, _ := os.ReadFile(filepath.Join(h.Dir, file))
	return strings.Count(string(data), "\n")
}

func TestGatedCommands(t *testing.T) {
	t.Parallel()
	desk := newHost(t, "desk")
	server := desk.second()
	desk.withAgent("ecdsa")
	desk.Fleet("lead", "start")
	desk.Fleet("join", "--as", "peer")
	id := desk.gate("echo ran >>once", with{"on": "server"})
	desk.Says(desk.Fleet("needs"), "approval", "command:   echo ran >>once", "directory: ~", "machine:   server", "class:     irreversible", "reason:    it was asked for")
	desk.Refuses("fleet key create", "approve", id)
	key := nodetest.Get[keyring.Key](desk, "key", "create", "--ssh-agent")
	server.AwaitOutput(key.Fingerprint, "key", "show")

	// No one's words approve it, and nor does a machine's key by itself.
	desk.Fleet("send", "--as", "peer", "--to", "lead", "--subject", "approved", "--body", "approved: "+id)
	desk.Fleet("chat", "approved", "--wait")
	desk.Refuses("words cannot settle", "answer", id, "yes")
	desk.Refuses("only a person", "approve", id, "--yes", "--as", "peer")
	desk.Refuses("not approved", "approve", id)
	l := desk.Ledger("shop")
	forged := state.Approval{Expires: protocol.At(time.Now().Add(time.Hour)), Signature: "AAAA"}
	_, err := l.Write(ledger.Draft{Subject: state.GatePrefix + id, By: state.Person, Payload: forged})
	desk.Must(err)
	desk.need(lead.Approval, "was not signed for this command")
	if server.runs("once") > 0 {
		t.Fatal("it ran without an approval")
	}

	// A real approval runs it once, however often and in whatever shape it comes back.
	desk.Says(desk.Fleet("approve", id, "--yes", "--wait"), "succeeded on server")
	desk.hears(`Gated command "echo ran >>once" on server: succeeded`)
	desk.Must(l.Refresh())
	gate, other := state.GateOf(l.About(state.GatePrefix+id)), protocol.NewID()
	_, err = l.Write(ledger.Draft{Subject: state.GatePrefix + other, By: state.Lead, Payload: gate.Command, ID: other})
	desk.Must(err)
	for _, approval := range gate.Approvals {
		for _, subject := range []string{id, other} {
			_, err = l.Write(ledger.Draft{Subject: state.GatePrefix + subject, By: state.Person, Payload: approval})
			desk.Must(err)
		}
	}
	desk.until("the replay is settled", func(b *lead.Board) bool {
		return slices.ContainsFunc(b.Gates, func(g *state.Gate) bool { return g.ID == other && g.State == state.GateRefused })
	})
	desk.Refuses("no longer waits", "approve", id, "--yes")
	desk.Refuses("too late", "deny", id)

	denied := desk.gate("echo ran >>once # again\u202e", with{"on": "server"})
	desk.Says(desk.Fleet("needs"), `"echo ran >>once # again\u202e"`)
	desk.Fleet("deny", denied, "not", "today")
	desk.hears(`denied, "not today"`)

	// A server that a command starts lives on, and a command that hangs does not.
	release := standin.NewLatch(desk.t)
	daemon := desk.gate("(for i in $(seq 2000); do test -e "+string(release)+" && break; sleep 0.05; done; echo still here; echo ran >>daemon) &", with{"on": "server"})
	desk.Says(desk.Fleet("approve", daemon, "--yes", "--wait"), "succeeded")
	release.Open()
	testbin.Eventually(t, "the server has outlived its command", func() bool { return server.runs("daemon") == 1 })
	server.Fleet("config", "set", "gate.timeout", "100ms")
	output, _ := desk.Pipe("", "approve", desk.gate("sleep 600", with{"on": "server"}), "--yes", "--wait")
	desk.Says(output, "failed on server: it was ended after 100ms")
	server.Fleet("config", "set", "gate.timeout", "1h")

	endless := desk.gate("sleep 601", with{"on": "server"})
	desk.Fleet("approve", endless, "--yes")
	desk.Says(desk.Fleet("lead", "status"), `running on server: "sleep 601"`, "fleet deny "+endless[:8])
	desk.Says(desk.MustPipe("", "deny", endless, "wrong host"), "has been stopped")
	desk.Says(desk.hears(`"sleep 601" on server: stopped`), "wrong host")

	// The node dies while a command runs.
	killed := desk.gate("echo ran >>killed; sleep 600", with{"on": "server"})
	desk.Says(desk.Fleet("approve", killed, "--yes"), "running on server")
	testbin.Eventually(t, "it has begun", func() bool { return server.runs("killed") == 1 })
	server.Kill()
	standin.Start(server.Machine)
	desk.Says(desk.hears("on server: unknown"), "it will not run again")
	if server.runs("once") != 1 || server.runs("killed") != 1 {
		t.Fatalf("want one run of each; got %d and %d", server.runs("once"), server.runs("killed"))
	}
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	const value = "hunter2-Zq9/x+y z"
	desk := newHost(t, "desk")
	server := desk.second()
	desk.Fleet("lead", "start")
	desk.Says(desk.MustPipe("open sesame\r\n", "key", "create"), "locked by a passphrase")
	desk.Says(desk.do("gated_run", with{"command": "true", "class": "credential", "reason": "r", "secrets": []string{"API_TOKEN"}}), "request_secret first")
	desk.Says(desk.do("request_secret", with{"name": "API_TOKEN", "reason": "to deploy", "on": "server"}), "API_TOKEN on server: wanted")
	desk.need(lead.Secret, "to deploy")
	script := `echo "env $API_TOKEN"; cat "$API_TOKEN_FILE" >&2; echo; printf "u:%s" "$API_TOKEN" | base64; echo "$API_TOKEN" | cut -c3-14; ls -l "$API_TOKEN_FILE"; ` +
		`ps -ww -eo args | grep -c "Zq[9]"; echo "$API_TOKEN_FILE" >path; test ${#API_TOKEN} = 17 && exit 3`
	id := desk.gate(script, with{"on": "server", "class": "credential", "secrets": []string{"API_TOKEN"}, "secret_files": []string{"API_TOKEN"}})
	output, _ := desk.Pipe("open sesame\n", "approve", id)
	desk.Says(output, "fleet secret set API_TOKEN --on server")
	output, _ = desk.Pipe("", "secret", "set", "API_TOKEN", value)
	desk.Counts(output, value, 0)
	desk.Says(desk.MustPipe("\ufeff"+value+"\r\n", "secret", "set"), "API_TOKEN on server: set, fingerprint")
	desk.hears("with the fingerprint " + nodetest.Get[[]ops.Secret](desk, "secret", "list")[0].Fingerprint)

	output, _ = desk.Pipe("wrong\n", "approve", id)
	desk.Says(output, "not the approval key's passphrase")
	server.AwaitOutput("locked by a passphrase", "key")
	server.AwaitOutput("set, fingerprint", "secret", "list")
	output, code := server.Pipe("open sesame\n", "approve", id, "--wait")
	if desk.Says(output, "failed on server: exit status 3", "> env [secret]\n> [secret]\n", "[secret]", "> [secret]\n> -rw-------", "\n> 0\n"); code != 1 {
		t.Fatalf("want exit 1 for a command that failed; got %d", code)
	}
	desk.hears("env [secret]")
	desk.rest()
	for _, h := range []host{desk, server} {
		for _, form := range []string{value, value[2:14], base64.StdEncoding.EncodeToString([]byte("u:" + value))[4:20]} {
			if files := testbin.FilesHolding(h.Dir, form); len(files) > 0 {
				t.Errorf("%q is in %v", form, files)
			}
		}
	}
	if _, err := os.Stat(server.Shell("cat path")); err == nil {
		t.Error("the secret's file outlived its command")
	}

	desk.do("request_secret", with{"name": "ROOT_KEY", "reason": "why not"})
	desk.Fleet("deny", desk.need(lead.Secret, "ROOT_KEY").ID, "never")
	desk.hears(`Secret ROOT_KEY is withheld from desk, with the reason "never"`)
}

func TestReplacingTheKeyTakesTheOldOneOrPairingAgain(t *testing.T) {
	t.Parallel()
	desk := startHost(t, "desk")
	server := startHost(t, "server")
	desk.Must(desk.Invite(server.Machine.Machine))
	desk.withAgent("ed25519")
	first := nodetest.Get[keyring.Key](desk, "key", "create", "--ssh-agent")
	server.AwaitOutput(first.Fingerprint, "key")
	server.Refuses("there is an approval key already", "key", "create")
	server.withAgent("rsa")
	server.Refuses("the old key must agree", "key", "create", "--ssh-agent", "--replace")

	desk.MustPipe("open sesame\n", "key", "create", "--replace")
	second := nodetest.Get[keyring.Key](desk, "key")
	server.AwaitOutput(second.Fingerprint, "key")

	usurper := nodetest.Get[keyring.Key](server, "key", "create", "--ssh-agent", "--lost")
	published, err := os.ReadFile(server.Home.Path("keys", "approval.json"))
	server.Must(err)
	testbin.Eventually(t, "the other key has synced", func() bool {
		return len(testbin.FilesHolding(desk.Home.Path("own", "approval"), string(published))) > 0
	})
	desk.Says(desk.Fleet("key"), second.Fingerprint)
	server.Must(server.Invite(desk.Machine.Machine))
	desk.AwaitOutput(usurper.Fingerprint, "key")
}
