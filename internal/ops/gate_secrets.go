package ops

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// MaxSecret is the largest secret, in bytes.
const MaxSecret = 64 << 10

// A Secret is all that anyone but its machine may know of one.
type Secret struct {
	Name    string `json:"name"`
	Machine string `json:"machine"`
	// State is wanted, set or removed.
	State       string `json:"state"`
	Fingerprint string `json:"fingerprint"`
	// Why is the lead's reason for wanting it.
	Why     string             `json:"why"`
	Changed protocol.Timestamp `json:"changed"`
}

func secretRow(secret *state.Secret, err error) (Secret, error) {
	if err != nil {
		return Secret{}, err
	}
	row := Secret{
		Name: secret.Name, Machine: secret.Machine, State: "removed", Fingerprint: secret.Fingerprint(),
		Why: secret.Wanted, Changed: secret.Created,
	}
	if secret.Wanted != "" {
		row.State = "wanted"
	} else if secret.Sealed != "" {
		row.State = "set"
	}
	return row, nil
}

// Secrets lists those that are set or wanted.
func (s *Session) Secrets() (rows []Secret, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	for _, secret := range state.EachSubject(l.Entries(state.SecretPrefix), state.SecretOf) {
		if row, _ := secretRow(secret, nil); secret.Wanted+secret.Sealed != "" {
			rows = append(rows, row)
		}
	}
	return orEmpty(rows), nil
}

// RequestSecretInput names a secret that a gated command will need.
type RequestSecretInput struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	On     string `json:"on,omitempty"`
	// Again asks for a new value in place of one that does not work.
	Again bool `json:"again,omitempty"`
}

// RequestSecret is for the lead. A secret that the machine has is not asked for.
func (s *Session) RequestSecret(in RequestSecretInput) (Secret, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Secret{}, err
	}
	machine, err := lead.Machine(l, in.On)
	if err != nil {
		return Secret{}, err
	}
	if strings.TrimSpace(in.Reason) == "" {
		return Secret{}, errors.New("the reason is missing")
	}
	if held := state.SecretOf(l.About(state.SecretSubject(in.Name, machine.Device))); held != nil && held.Sealed != "" && !in.Again {
		return secretRow(held, nil)
	}
	return secretRow(lead.StepSecret(l, state.Lead, "", in.Name, machine, state.SecretStep{Wanted: in.Reason}))
}

// SecretInput names a secret: by its name, by the id of the request for it, or not
// at all if only one is wanted.
type SecretInput struct {
	Name, On    string
	Value       string
	Reason, Key string
}

// FindSecret says which secret a person means, before they type it.
func (s *Session) FindSecret(in SecretInput) (Secret, error) {
	secret, _, err := s.findSecret(in)
	return secretRow(secret, err)
}

func (s *Session) findSecret(in SecretInput) (*state.Secret, roster.Machine, error) {
	const shortestID = 4
	l, err := s.ledgerInPerson("handle secrets")
	if err != nil {
		return nil, roster.Machine{}, err
	}
	machine, err := lead.Machine(l, in.On)
	if err != nil {
		return nil, machine, err
	}
	known := slices.DeleteFunc(state.EachSubject(l.Entries(state.SecretPrefix), state.SecretOf), func(secret *state.Secret) bool {
		requested := secret.Wanted != "" && (in.Name == "" || len(in.Name) >= shortestID && strings.HasPrefix(secret.ID, in.Name))
		return !requested && secret.Name != in.Name || in.On != "" && secret.Host != machine.Device || secret.Wanted+secret.Sealed == ""
	})
	if wanted := slices.DeleteFunc(slices.Clone(known), func(secret *state.Secret) bool { return secret.Wanted == "" }); len(wanted) > 0 {
		known = wanted
	}
	switch {
	case len(known) == 1:
		machine, err = lead.Machine(l, known[0].Host)
		return known[0], machine, err
	case len(known) > 1 || in.Name == "":
		return nil, machine, errors.New("name the secret, and its machine with --on: `fleet secret list` shows them")
	}
	return &state.Secret{SecretStep: state.SecretStep{Name: in.Name, Machine: machine.Name}}, machine, lead.CheckSecretName(in.Name)
}

// SetSecret seals a value to one machine.
func (s *Session) SetSecret(in SecretInput) (Secret, error) {
	secret, machine, err := s.findSecret(in)
	if err != nil {
		return Secret{}, err
	}
	if err := tasks.CheckPrivate(s.ledger); err != nil {
		return Secret{}, err
	}
	in.Value = bareSecret(in.Value)
	if strings.TrimSpace(in.Value) == "" {
		return Secret{}, errors.New("the secret is empty")
	}
	if err := protocol.CheckText("secret", in.Value, MaxSecret); err != nil {
		return Secret{}, err
	}
	answer, err := keyring.Ask(keyring.Request{Seal: &keyring.Sealing{To: machine.Key, Value: []byte(in.Value)}})
	if err != nil {
		return Secret{}, err
	}
	return secretRow(lead.StepSecret(s.ledger, state.Person, in.Key, secret.Name, machine, state.SecretStep{Sealed: answer.Result}))
}

// bareSecret drops what an editor or a paste leaves around a secret of one line,
// and around the lines of a PEM key, which ssh refuses without its last line's end.
// Any other secret may mean each of its bytes.
func bareSecret(value string) string {
	bare := strings.TrimSpace(value)
	if !strings.Contains(bare, "\n") {
		return bare
	} else if !strings.HasPrefix(bare, "-----BEGIN ") {
		return value
	}
	var key strings.Builder
	for line := range strings.Lines(bare) {
		key.WriteString(strings.TrimSpace(line) + "\n")
	}
	return key.String()
}

// RemoveSecret keeps a secret from later commands, or turns down the request for it.
func (s *Session) RemoveSecret(in SecretInput) (Secret, error) {
	secret, machine, err := s.findSecret(in)
	if err != nil {
		return Secret{}, err
	}
	if secret.ID == "" {
		return Secret{}, fmt.Errorf("%s has no secret %s", machine.Name, secret.Name)
	}
	return secretRow(lead.StepSecret(s.ledger, state.Person, in.Key, secret.Name, machine, state.SecretStep{Reason: in.Reason}))
}
