package protocol

import (
	"crypto/ed25519"
	"encoding/base64"
	"strings"
)

// Signed returns the value of the message's `signature:` line: the key and the
// signature, with a space between. It holds only in scope, the fleet's topic,
// and only for this recipient.
func (m Message) Signed(scope string, key ed25519.PrivateKey) string {
	data, _ := m.Encode() // a message that cannot be written needs no signature
	asRead, _ := ParseMessage(m.Name(), data)
	signer, _ := key.Public().(ed25519.PublicKey)
	return base64.StdEncoding.EncodeToString(signer) + " " + base64.StdEncoding.EncodeToString(ed25519.Sign(key, asRead.signedBytes(scope)))
}

// Signer returns the key that signed the message in the named file, or nil.
// Whether to trust that key is for the caller to decide.
func (m Message) Signer(scope string, file MessageName) ed25519.PublicKey {
	keyText, signatureText, _ := strings.Cut(m.Signature, " ")
	key, _ := base64.StdEncoding.DecodeString(keyText)
	signature, _ := base64.StdEncoding.DecodeString(signatureText)
	if len(key) != ed25519.PublicKeySize || file != m.Name() || !ed25519.Verify(key, m.signedBytes(scope), signature) {
		return nil
	}
	return key
}

func (m Message) signedBytes(scope string) []byte {
	m.Signature = ""
	data, _ := m.Encode()
	return append([]byte("fleet message 1\x00"+scope+"\x00"), data...)
}
