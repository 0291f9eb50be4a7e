package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/roster"
)

const largestChain = 1 << 20

// SharedDir is where each of the owner's machines publishes the chain that it
// trusts. It is in the folder that only those machines get.
func SharedDir(home string) string { return filepath.Join(home, "own", "approval") }

func pinFile(home string) string { return filepath.Join(home, roster.KeysDir, "approval.json") }

// Trusted returns the chain that this machine trusts, which may be empty. It pins
// the first that one of the owner's machines publishes. After that it takes only
// a chain that continues its own, or that of a machine it has just paired with.
func Trusted(home string) (Chain, error) {
	return change(home, func(chain Chain) (Chain, error) { return chain, nil })
}

// change edits the chain, under a lock.
func change(home string, edit func(Chain) (Chain, error)) (chain Chain, err error) {
	known, err := roster.Load(home)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(pinFile(home)), 0o700)); err != nil {
		return nil, err
	}
	err = durable.Locked(pinFile(home), func() error {
		pinned, err := readChain(pinFile(home))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is damaged: restore it, or delete it to take the key of your other machines: %w", pinFile(home), err)
		}
		if chain, err = edit(follow(home, known, pinned)); err != nil || len(chain) == 0 {
			return err
		}
		return pin(home, known.Self.Device, chain)
	})
	return chain, err
}

// pin trusts a chain, and publishes it if this machine has a device id yet.
func pin(home, device string, chain Chain) error {
	data, _ := json.MarshalIndent(chain, "", "  ") // text and bytes always encode
	if err := durable.Update(pinFile(home), data, 0o600); err != nil || device == "" {
		return err
	}
	if err := os.MkdirAll(SharedDir(home), 0o700); err != nil {
		return err
	}
	return durable.Update(filepath.Join(SharedDir(home), device+".json"), data, 0o600)
}

func follow(home string, known *roster.Roster, chain Chain) Chain {
	var deference keyring.Deference
	_ = durable.ReadJSON(keyring.DeferenceFile(home), &deference) // without one, it defers to no one
	for _, machine := range known.Machines {
		theirs, err := readChain(filepath.Join(SharedDir(home), machine.Device+".json"))
		if err != nil || machine.Kind != roster.Owner || chain.startsWith(theirs) {
			continue
		}
		if theirs.startsWith(chain) || machine.Device == deference.Device && time.Now().Before(deference.Until) {
			chain = theirs
		}
	}
	return chain
}

func readChain(path string) (chain Chain, err error) {
	if info, err := os.Lstat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := json.NewDecoder(io.LimitReader(file, largestChain)).Decode(&chain); err != nil {
		return nil, err
	} else if !chain.sound() {
		return nil, errors.New("a key in it lacks its endorsement")
	}
	return chain, nil
}

// Create makes the approval key, or replaces it.
func Create(home string, creation keyring.Creation) (Chain, error) {
	return change(home, func(chain Chain) (Chain, error) {
		if len(chain) > 0 && !creation.Replace && !creation.Lost {
			return nil, fmt.Errorf("the approval key %s exists: replace it with `fleet key create --replace`", chain.Key().Fingerprint)
		}
		link, err := newLink(creation)
		if err != nil {
			return nil, err
		}
		if creation.Lost {
			chain = nil
		}
		if len(chain) > 0 {
			if link.Endorsement, err = chain.Sign(succession(link), creation.Old); err != nil {
				return nil, fmt.Errorf("the old key must agree: %w; if it is lost, use --lost", err)
			}
			chain[len(chain)-1].Locked = nil
		}
		if err := os.Remove(keyring.DeferenceFile(home)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return append(chain, link), nil
	})
}
