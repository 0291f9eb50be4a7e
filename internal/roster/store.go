package roster

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/durable"
)

// KeysDir is the directory in a home that holds the machine's secret keys.
const KeysDir = "keys"

func rosterPath(home string) string { return filepath.Join(home, "roster.json") }
func keyPath(home string) string    { return filepath.Join(home, KeysDir, "signing.key") }

// Load reads a home's roster, which is empty until its node has run.
func Load(home string) (*Roster, error) {
	var r Roster
	data, err := durable.Read(rosterPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return &r, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is damaged: restore it, or delete it and pair again: %w", rosterPath(home), err)
	}
	return &r, nil
}

// Save writes the roster to a home. Only its node may.
func (r *Roster) Save(home string) error { return durable.Update(rosterPath(home), r.Encode(), 0o600) }

// Clone returns a copy that shares nothing with r.
func (r *Roster) Clone() *Roster {
	var clone Roster
	_ = json.Unmarshal(r.Encode(), &clone)
	return &clone
}

// SigningKey returns a machine's signing key. The error is fs.ErrNotExist until
// its node has run.
func SigningKey(home string) (ed25519.PrivateKey, error) {
	text, err := durable.Read(keyPath(home))
	if err != nil {
		return nil, err
	}
	seed, err := base64.StdEncoding.DecodeString(string(text))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged: restore it, or delete the whole of %s and pair again", keyPath(home), filepath.Dir(keyPath(home)))
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// EnsureSigningKey is SigningKey for the node, which makes the key the first time.
func EnsureSigningKey(home string) (ed25519.PrivateKey, error) {
	if key, err := SigningKey(home); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	_, key, err := ed25519.GenerateKey(nil)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(keyPath(home)), 0o700)); err != nil {
		return nil, err
	}
	return key, durable.Replace(keyPath(home), []byte(base64.StdEncoding.EncodeToString(key.Seed())+"\n"), 0o600)
}
