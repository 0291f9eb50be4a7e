package view

import (
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// Gates shows each gated command in full.
func Gates(w io.Writer, gates []ops.Gate) {
	if len(gates) == 0 {
		write(w, "no gated commands\n")
	}
	for _, gate := range gates {
		Printf(w, "%s  %s, %s ago\n", Line(gate.ID), Line(string(gate.State)), Age(gate.Created.Time()))
		indent(w, lead.DescribeGate(gate.Gate))
	}
}

// Command shows what a person is about to sign.
func Command(w io.Writer, gate ops.Gate) { indent(w, lead.DescribeGate(gate.Gate)) }

// Gate says where a gated command stands, and what it printed.
func Gate(w io.Writer, gate ops.Gate) {
	if gate.State == state.GateWaiting {
		write(w, "waiting for the person's approval\n")
		return
	}
	Printf(w, "%s on %s", Line(string(gate.State)), Line(gate.Machine))
	if gate.Detail != "" {
		write(w, ": ", Line(gate.Detail))
	}
	write(w, "\n")
	Quote(w, strings.TrimSpace(gate.Output))
}

// Denied confirms a denial.
func Denied(w io.Writer, need ops.Need) { Printf(w, "denied %s\n", Line(need.ID)) }

// Key describes the approval key.
func Key(w io.Writer, key keyring.Key) {
	switch {
	case key.Fingerprint == "":
		write(w, "no approval key: make one with `fleet key create`\n")
	case key.InAgent:
		Printf(w, "approval key %s, held by an ssh-agent\n", key.Fingerprint)
	default:
		Printf(w, "approval key %s, locked by a passphrase\n", key.Fingerprint)
	}
}

// Secret shows all that may be known of a secret.
func Secret(w io.Writer, secret ops.Secret) {
	Printf(w, "%s on %s: %s", Line(secret.Name), Line(secret.Machine), secret.State)
	if secret.Fingerprint != "" {
		write(w, ", fingerprint ", secret.Fingerprint)
	} else if secret.Why != "" {
		write(w, " (", Line(secret.Why), ")")
	}
	write(w, "\n")
}

// Secrets lists secrets.
func Secrets(w io.Writer, secrets []ops.Secret) {
	if len(secrets) == 0 {
		write(w, "no secrets\n")
	}
	for _, secret := range secrets {
		Secret(w, secret)
	}
}
