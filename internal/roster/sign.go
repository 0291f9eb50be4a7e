package roster

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
)

const signedPrefix = "fleet roster 1\x00"

// Encode returns the roster as JSON.
func (r *Roster) Encode() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // it holds nothing that JSON cannot
	return append(data, '\n')
}

// Sign returns the file that this machine publishes: a line with the
// signature, and then the roster.
func (r *Roster) Sign(key ed25519.PrivateKey) []byte {
	// Each machine tells its own news, so that one's change rewrites one file.
	view := r.Clone()
	for i, machine := range view.Machines {
		view.Machines[i].Description = Description{Name: machine.Name, Addresses: machine.Addresses}
	}
	body := view.Encode()
	signature := ed25519.Sign(key, append([]byte(signedPrefix), body...))
	return append([]byte(base64.StdEncoding.EncodeToString(signature)+"\n"), body...)
}

// verify reads a published roster, if the key pinned for its owner signed it.
func (r *Roster) verify(file []byte) (view Roster, ok bool) {
	line, body, _ := bytes.Cut(file, []byte("\n"))
	signature, _ := base64.StdEncoding.DecodeString(string(line))
	if json.Unmarshal(body, &view) != nil || !r.isOwner(view.Self.Device) {
		return Roster{}, false
	}
	key := r.Device(view.Self.Device).Key
	return view, len(key) == ed25519.PublicKeySize && ed25519.Verify(key, append([]byte(signedPrefix), body...), signature)
}
