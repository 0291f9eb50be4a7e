package vault

import (
	"encoding/base64"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/fleetfs/fleet/internal/keyring"
)

// A Chain is the approval key, after every key that it has replaced.
type Chain []Link

// A Link is one key.
type Link struct {
	// Public is a line as in authorized_keys.
	Public string `json:"public"`
	// Locked is the private key, encrypted by age with a passphrase. It is empty
	// for a key that an ssh-agent holds, and for one that has been replaced.
	Locked []byte `json:"locked,omitempty"`
	// Endorsement is the signature of the key before it.
	Endorsement string `json:"endorsement,omitempty"`
}

func (l Link) key() (ssh.PublicKey, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(l.Public))
	return key, err
}

func (l Link) verify(statement []byte, signature string) bool {
	var parsed ssh.Signature
	key, keyErr := l.key()
	data, err := base64.StdEncoding.DecodeString(signature)
	return keyErr == nil && err == nil && ssh.Unmarshal(data, &parsed) == nil && key.Verify(statement, &parsed) == nil
}

// succession is what a key signs to hand over to another.
func succession(next Link) []byte { return []byte("fleet approval key 1\x00" + next.Public) }

// Key describes the key that counts.
func (c Chain) Key() keyring.Key {
	if len(c) == 0 {
		return keyring.Key{}
	}
	key, err := c[len(c)-1].key()
	if err != nil {
		return keyring.Key{}
	}
	return keyring.Key{Fingerprint: ssh.FingerprintSHA256(key), InAgent: len(c[len(c)-1].Locked) == 0}
}

// Verify reports whether the key that counts signed a statement.
func (c Chain) Verify(statement []byte, signature string) bool {
	return len(c) > 0 && c[len(c)-1].verify(statement, signature)
}

// sound reports whether each key was endorsed by the one before it.
func (c Chain) sound() bool {
	for i := 1; i < len(c); i++ {
		if !c[i-1].verify(succession(c[i]), c[i].Endorsement) {
			return false
		}
	}
	return c.Key().Fingerprint != ""
}

// startsWith compares whole chains, so that an old endorsement cannot bring back
// a key that has been replaced.
func (c Chain) startsWith(earlier Chain) bool {
	return len(c) >= len(earlier) && slices.EqualFunc(c[:len(earlier)], earlier, func(a, b Link) bool { return a.Public == b.Public })
}
