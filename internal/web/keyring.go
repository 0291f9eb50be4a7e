package web

import (
	"crypto/rand"
	"crypto/sha256"
	"sync"
	"time"

	keys "github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/ops"
)

const (
	unlockHeader = "Fleet-Unlock"
	unlockedFor  = 15 * time.Minute
)

// A keyring holds the approval key's passphrase, in memory, for each browser that
// has given it. The browser holds only a handle.
type keyring struct {
	changed func()

	mu      sync.Mutex
	unlocks map[[sha256.Size]byte]unlock // by the handle's hash
	key     keys.Key
	keyRead time.Time
}

type unlock struct {
	passphrase string
	until      time.Time
}

func (k *keyring) unlock(passphrase string) (handle string) {
	handle = rand.Text()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unlocks == nil {
		k.unlocks = map[[sha256.Size]byte]unlock{}
	}
	// Round leaves only the wall clock, which also runs while the machine sleeps.
	k.unlocks[sha256.Sum256([]byte(handle))] = unlock{passphrase, time.Now().Add(unlockedFor).Round(0)}
	time.AfterFunc(unlockedFor, func() {
		k.lock(handle)
		k.changed()
	})
	return handle
}

func (k *keyring) lock(handle string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.unlocks, sha256.Sum256([]byte(handle)))
}

func (k *keyring) passphrase(handle string) (string, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if u := k.unlocks[sha256.Sum256([]byte(handle))]; time.Now().Before(u.until) {
		return u.passphrase, true
	}
	return "", false
}

// describe remembers the key for a while, since asking for it starts a process.
func (k *keyring) describe(s *ops.Session) (_ keys.Key, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.key.Fingerprint == "" || time.Since(k.keyRead) > time.Minute {
		k.key, err = s.ApprovalKey()
		k.keyRead = time.Now()
	}
	return k.key, err
}
