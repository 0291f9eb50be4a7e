package ops

import (
	"cmp"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// MailSigner signs mail with this machine's key. Where there is none to read,
// as in a sandbox, the mail goes unsigned.
func MailSigner(fleet *fleetfs.Fleet) func(protocol.Message) string {
	return func(message protocol.Message) string {
		dir, err := home.Dir()
		key, keyErr := roster.SigningKey(dir)
		if cmp.Or(err, keyErr) != nil {
			return ""
		}
		return message.Signed(fleet.Topic(), key)
	}
}

// LettersFor returns mail as a supervised agent is shown it: marked, unless one
// of the owner's machines signed it.
func LettersFor(fleet *fleetfs.Fleet, mail []fleetfs.Mail) []Letter {
	dir, _ := home.Dir()
	known, err := roster.Load(dir)
	shown := plainLetters(fleet, mail)
	for i, letter := range shown {
		shown[i].Unverified = true
		if key := letter.Signer(fleet.Topic(), letter.File); key != nil && err == nil {
			signer, paired := known.Signer(key)
			shown[i].Unverified = !paired || signer.Kind != roster.Owner
		}
	}
	return shown
}

func (s *Session) letters(fleet *fleetfs.Fleet, mail []fleetfs.Mail) []Letter {
	if s.supervised() {
		return LettersFor(fleet, mail)
	}
	return plainLetters(fleet, mail)
}
