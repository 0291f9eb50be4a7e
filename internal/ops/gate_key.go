package ops

import (
	"github.com/fleetfs/fleet/internal/keyring"
)

// ApprovalKey describes the key that this machine trusts.
func (s *Session) ApprovalKey() (keyring.Key, error) {
	answer, err := keyring.Ask(keyring.Request{})
	return answer.Key, err
}

// KeyToApprove is ApprovalKey for one who is about to sign.
func (s *Session) KeyToApprove() (keyring.Key, error) {
	key, err := s.ApprovalKey()
	if err == nil && key.Fingerprint == "" {
		err = keyring.ErrNoKey
	}
	return key, err
}

// MayUseKeys says, before anything is asked of a person, whether the caller is one.
func (s *Session) MayUseKeys() error { return s.inPerson("handle keys and secrets") }

// CreateKey makes the approval key, or replaces it.
func (s *Session) CreateKey(creation keyring.Creation) (keyring.Key, error) {
	if err := s.MayUseKeys(); err != nil {
		return keyring.Key{}, err
	}
	answer, err := keyring.Ask(keyring.Request{Create: &creation})
	if err == nil && creation.Lost {
		s.notify("your other machines still trust the old key: run `fleet invite` here, and `fleet pair` on each")
	}
	return answer.Key, err
}
