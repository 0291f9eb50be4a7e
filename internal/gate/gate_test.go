package gate

import (
	"crypto/ed25519"
	"log/slog"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh/agent"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
	"github.com/fleetfs/fleet/protocol"
)

// startAgent spares the test a passphrase's second of work.
func startAgent(t *testing.T) {
	keys, socket := agent.NewKeyring(), filepath.Join(t.TempDir(), "s")
	require.NoError(t, keys.Add(agent.AddedKey{PrivateKey: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}))
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	t.Setenv("SSH_AUTH_SOCK", socket)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(keys, conn) }()
		}
	}()
}

func TestAnApprovalIsExact(t *testing.T) {
	startAgent(t)
	chain, err := vault.Create(t.TempDir(), keyring.Creation{})
	require.NoError(t, err)
	now := time.Now()
	command := state.Command{Line: "make deploy", Dir: "/shop", Host: "HOST", Machine: "desk", Class: "money", Reason: "why", Nonce: "N"}
	approval := state.Approval{Expires: protocol.At(now.Add(time.Minute))}
	approval.Signature, err = chain.Sign(command.Statement("shop", approval.Expires), "")
	require.NoError(t, err)

	gate := &state.Gate{Command: command}
	require.NoError(t, judge(gate, approval, "shop", chain, now))
	require.ErrorIs(t, judge(gate, approval, "shop", chain, now.Add(4*time.Minute)), errExpired)
	require.ErrorContains(t, judge(gate, approval, "blog", chain, now), "not signed")
	require.ErrorContains(t, judge(gate, approval, "shop", nil, now), "no approval key")
	require.ErrorContains(t, judge(gate, state.Approval{Expires: protocol.At(now.Add(time.Hour)), Signature: approval.Signature}, "shop", chain, now), "not signed")
	for _, alter := range []func(*state.Command){
		func(c *state.Command) { c.Line += " " }, func(c *state.Command) { c.Dir = "/" }, func(c *state.Command) { c.Host = "OTHER" },
		func(c *state.Command) { c.Nonce = "M" }, func(c *state.Command) { c.Class = "credential" },
		func(c *state.Command) { c.Secrets = []string{"TOKEN"} }, func(c *state.Command) { c.SecretFiles = []string{"TOKEN"} },
	} {
		altered := &state.Gate{Command: command}
		alter(&altered.Command)
		require.ErrorContains(t, judge(altered, approval, "shop", chain, now), "not signed")
	}
}

func TestADoubtEndsWithItsCommand(t *testing.T) {
	home, log := t.TempDir(), slog.New(slog.DiscardHandler)
	s := New(ledger.NewHub(home, t.TempDir(), log), home, "", log)
	s.doubted["an approval of a command that was denied"] = time.Now()
	require.False(t, s.look(t.Context()))
	require.Empty(t, s.doubted)
}
