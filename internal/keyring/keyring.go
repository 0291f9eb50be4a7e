// Package keyring is the light side of package vault: what `fleet` needs to ask
// for the approval key and for sealing, without linking age or ssh.
package keyring

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/roster"
)

// Command is the command of fleetd that answers one Request.
const Command = "vault"

// ErrNoKey means that there is nothing to sign with.
var ErrNoKey = errors.New("there is no approval key yet: run `fleet key create`")

// A Request asks the vault for one thing. With no part set, it asks what the key is.
type Request struct {
	Create *Creation `json:"create,omitempty"`
	Sign   *Signing  `json:"sign,omitempty"`
	Seal   *Sealing  `json:"seal,omitempty"`
}

// A Creation makes the approval key, or replaces it.
type Creation struct {
	// Passphrase locks a new key. Without it, the key is one in the ssh-agent:
	// the only one, or the one whose fingerprint or comment is AgentKey.
	Passphrase string `json:"passphrase,omitempty"`
	AgentKey   string `json:"agent_key,omitempty"`
	// Replace has the old key endorse the new one, and Old unlocks it.
	Replace bool   `json:"replace,omitempty"`
	Old     string `json:"old,omitempty"`
	// Lost does without the old key. Other machines then have to pair again.
	Lost bool `json:"lost,omitempty"`
}

// A Signing signs a statement for the machine that is to act on it.
type Signing struct {
	Statement  []byte `json:"statement"`
	Passphrase string `json:"passphrase,omitempty"`
}

// A Sealing encrypts a value to the machine that has a signing key.
type Sealing struct {
	To    ed25519.PublicKey `json:"to"`
	Value []byte            `json:"value"`
}

// An Answer holds the key that this machine trusts, and the signature or the
// sealed value if one was asked for.
type Answer struct {
	Key    Key    `json:"key"`
	Result string `json:"result,omitempty"`
}

// A Key describes the approval key. Its zero value says that there is none.
type Key struct {
	Fingerprint string `json:"fingerprint"`
	// InAgent means that an ssh-agent holds it. Otherwise a passphrase locks it.
	InAgent bool `json:"in_agent"`
}

// Ask runs the vault. Secrets travel on its standard input, so that no argument
// list holds them, and the memory that a passphrase costs is not the node's.
func Ask(request Request) (answer Answer, err error) {
	cmd, err := control.Daemon(Command)
	if err != nil {
		return answer, err
	}
	input, _ := json.Marshal(request) // text and bytes always encode
	var complaint strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
	output, err := cmd.Output()
	if why, ours := strings.CutPrefix(complaint.String(), "fleet: "); err != nil && ours {
		return answer, errors.New(strings.TrimSpace(why))
	} else if err != nil {
		return answer, fmt.Errorf("fleetd failed: %w: %.500s", err, complaint.String())
	}
	err = json.Unmarshal(output, &answer)
	return answer, err
}

// A Deference lets the key of the machine that this one has just paired with
// replace the one that it trusts. It lasts while that key may be on its way.
type Deference struct {
	Device string    `json:"device"`
	Until  time.Time `json:"until"`
}

// DeferenceFile returns where a home keeps its Deference.
func DeferenceFile(home string) string { return filepath.Join(home, roster.KeysDir, "approval.defer") }

// DeferTo is called when this machine has accepted an owner's invitation.
func DeferTo(home, device string) error {
	return durable.WriteJSON(DeferenceFile(home), Deference{device, time.Now().Add(5 * time.Minute)})
}
