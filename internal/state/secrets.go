package state

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// SecretPrefix starts the subject of the records about a secret.
const SecretPrefix = "secret/"

// SecretSubject returns the subject of one machine's secret.
func SecretSubject(name, host string) string {
	return SecretPrefix + name + "/" + protocol.DerivedID(host)
}

// A SecretStep is one turn in the life of a secret: it is asked for, given, or
// withheld. The highest revision counts.
type SecretStep struct {
	Revision int    `json:"revision"`
	Name     string `json:"name"`
	Host     string `json:"host"` // a device id
	Machine  string `json:"machine"`
	// Wanted is why the lead asks for it.
	Wanted string `json:"wanted,omitempty"`
	// Sealed is the value, encrypted with age to the host, in base64.
	Sealed string `json:"sealed,omitempty"`
	// Reason goes with a step that neither asks nor gives: it removes the secret.
	Reason string `json:"reason,omitempty"`
	// Answers means that the step before it asked.
	Answers bool `json:"answers,omitempty"`
}

// RecordKind names the record.
func (SecretStep) RecordKind() string { return "secret" }

// Fingerprint names a sealed value. It comes from the ciphertext, so it is no
// help in guessing the value.
func (s SecretStep) Fingerprint() string {
	if s.Sealed == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(s.Sealed))
	return hex.EncodeToString(sum[:6])
}

// A Secret is the latest step of one, and its record.
type Secret struct {
	ID      string
	Created protocol.Timestamp
	SecretStep
}

// SecretOf folds the entries of one subject, or returns nil if none is a step.
func SecretOf(entries []Entry) (secret *Secret) {
	for entry, step := range Each[SecretStep](entries) {
		later := secret == nil || step.Revision > secret.Revision || step.Revision == secret.Revision && step.Wanted == ""
		if later && entry.Subject == SecretSubject(step.Name, step.Host) {
			secret = &Secret{ID: entry.ID, Created: entry.Created, SecretStep: step}
		}
	}
	return secret
}

// SecretVariable returns the environment variable that holds a secret.
func SecretVariable(name string) string { return strings.ReplaceAll(name, "-", "_") }
