package pairing

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"
)

// A Secret is what makes a code worth having. It never leaves either machine.
type Secret [16]byte

// NewSecret returns a random one.
func NewSecret() (secret Secret) {
	rand.Read(secret[:])
	return secret
}

// Proof shows that a device has the code, and is of no use to any other device.
// fleet is the code's, so that both sides agree on what is being shared.
func (s Secret) Proof(device, fleet string) string {
	mac := hmac.New(sha256.New, s[:])
	mac.Write([]byte("fleet pairing 1\x00" + device + "\x00" + fleet))
	return hex.EncodeToString(mac.Sum(nil))
}

// An Invitation is the inviter's half of a code.
type Invitation struct {
	Secret  Secret    `json:"secret"`
	Expires time.Time `json:"expires"`
	Fleet   string    `json:"fleet,omitempty"`
	// UsedBy is the one device that it admitted. That one may ask again, in case
	// the answer was lost.
	UsedBy string `json:"used_by,omitempty"`
}

// Invitations are those that an inviter has made.
type Invitations []Invitation

// Current returns those that have not expired.
func (all Invitations) Current(now time.Time) Invitations {
	return slices.DeleteFunc(slices.Clone(all), func(i Invitation) bool { return !now.Before(i.Expires) })
}

// Open reports whether any could still admit a machine.
func (all Invitations) Open(now time.Time) bool {
	return slices.ContainsFunc(all.Current(now), func(i Invitation) bool { return i.UsedBy == "" })
}

// Find returns the invitation that a device has proved it may use, or nil.
func (all Invitations) Find(device, proof string, now time.Time) *Invitation {
	for i, invitation := range all {
		if now.Before(invitation.Expires) && (invitation.UsedBy == "" || invitation.UsedBy == device) &&
			hmac.Equal([]byte(proof), []byte(invitation.Secret.Proof(device, invitation.Fleet))) {
			return &all[i]
		}
	}
	return nil
}

// An Introduction is what each side pins of the other, beside its device id.
type Introduction struct {
	Name      string            `json:"name"`
	Key       ed25519.PublicKey `json:"key"`
	Addresses []string          `json:"addresses"`
	Fleets    []string          `json:"fleets"` // for a guest, only the bridge
}

// An Application is sent by the machine that was given the code.
type Application struct {
	Introduction
	Proof string `json:"proof"`
}

// An Agent is a card, as it was before two copies of its fleet met.
type Agent struct {
	Fleet  string `json:"fleet"`
	Name   string `json:"name"`
	Joined string `json:"joined"`
}

// A Welcome answers an Application.
type Welcome struct {
	Introduction
	Refusal string  `json:"refusal,omitempty"`
	Agents  []Agent `json:"agents,omitempty"`
	// Versions says how far the inviter's index has got, for each folder that the
	// new machine gets.
	Versions map[string]int64 `json:"versions,omitempty"`
	// Declines lists fleets that the inviter will not fetch, and DeclinesAll says
	// that it will fetch none: its root is away, or another Syncthing has it.
	Declines    []string `json:"declines,omitempty"`
	DeclinesAll bool     `json:"declines_all,omitempty"`
}
