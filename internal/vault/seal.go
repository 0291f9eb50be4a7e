package vault

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"io"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"golang.org/x/crypto/ssh"

	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
)

// Seal encrypts a value to a machine. Its age recipient is its signing key, which
// pairing has pinned, so there is no second key to hand around.
func Seal(machine ed25519.PublicKey, value []byte) (string, error) {
	key, err := ssh.NewPublicKey(machine)
	if err != nil {
		return "", err
	}
	recipient, err := agessh.NewEd25519Recipient(key) //nolint:staticcheck // deprecated only as it is not post-quantum, which docs/security.md says
	if err != nil {
		return "", err
	}
	sealed, err := encrypt(recipient, value)
	return base64.StdEncoding.EncodeToString(sealed), err
}

// Unseal opens a value that was sealed to the machine of a home.
func Unseal(home, sealed string) (string, error) {
	key, err := roster.SigningKey(home)
	if err != nil {
		return "", err
	}
	identity, err := agessh.NewEd25519Identity(key)
	data, decodeErr := base64.StdEncoding.DecodeString(sealed)
	if err = errors.Join(err, decodeErr); err != nil {
		return "", err
	}
	value, err := decrypt(identity, data)
	return string(value), err
}

// Secrets returns every value that a fleet has sealed to this machine, those that
// have been replaced or removed too: they may still open something.
func Secrets(l *ledger.Ledger, home string) (secrets []leaks.Secret) {
	self, _ := l.Self() // with no key it has no secrets
	for _, step := range state.Each[state.SecretStep](l.Entries(state.SecretPrefix)) {
		if step.Host != self.Device || step.Sealed == "" {
			continue
		}
		if value, err := Unseal(home, step.Sealed); err == nil {
			secrets = append(secrets, leaks.Secret{Name: "the secret " + step.Name, Value: value})
		}
	}
	return secrets
}

func encrypt(recipient age.Recipient, plain []byte) ([]byte, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, recipient)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(plain)
	err = errors.Join(err, w.Close())
	return sealed.Bytes(), err
}

func decrypt(identity age.Identity, sealed []byte) ([]byte, error) {
	r, err := age.Decrypt(bytes.NewReader(sealed), identity)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
