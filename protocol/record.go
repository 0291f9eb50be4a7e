package protocol

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
)

// ErrUnsigned is what VerifyRecord returns for a record with no signature.
var ErrUnsigned = errors.New("the record is not signed")

// A Record is a small file, written once, that states a request or a fact.
// State is a fold over the set of records, whatever order they arrive in.
type Record struct {
	Kind    string
	ID      string
	By      string // the agent, person or machine that says it
	Created Timestamp
	Fields  Fields // the keys that are particular to the kind
}

// envelopeKeys are the keys that a kind cannot use for its own fields.
var envelopeKeys = []string{"kind", "id", "by", "created", "signer", "signature"}

// FileName returns the record's name in its directory.
func (r Record) FileName() string { return r.Created.Stamp() + "--" + r.By + "--" + r.ID + ".yml" }

// ParseRecord reads a record without looking at its signature.
func ParseRecord(data []byte) (Record, error) {
	fields := ParseFields(data)
	r := Record{Kind: fields.Get("kind"), ID: fields.Get("id"), By: fields.Get("by"), Created: Timestamp(fields.Get("created"))}
	r.Fields = slices.DeleteFunc(fields, func(f Field) bool { return slices.Contains(envelopeKeys, f.Key) })
	return r, r.checkEnvelope()
}

func (r Record) checkEnvelope() error {
	switch {
	case !ValidName(r.Kind):
		return fmt.Errorf("bad record kind %.60q", r.Kind)
	case !ValidID(r.ID):
		return fmt.Errorf("bad record id %.60q", r.ID)
	case r.Created.Time().IsZero():
		return fmt.Errorf("bad time %.60q", r.Created)
	}
	return CheckName(r.By)
}

// Encode validates the record and returns its file, unsigned.
func (r Record) Encode() ([]byte, error) {
	for _, field := range r.Fields {
		if !validKey(field.Key) || slices.Contains(envelopeKeys, field.Key) {
			return nil, fmt.Errorf("a record cannot have the key %.60q", field.Key)
		}
		if err := CheckText(field.Key, field.Value, MaxHeader); err != nil {
			return nil, err
		}
	}
	data := append(Fields{{"kind", r.Kind}, {"id", r.ID}, {"by", r.By}, {"created", string(r.Created)}}, r.Fields...).Encode()
	const signatureRoom = 256
	if err := cmp.Or(r.checkEnvelope(), CheckText("record", string(data), MaxHeader-signatureRoom)); err != nil {
		return nil, err
	}
	return data, nil
}

// Sign returns the record's file, signed by a machine's key. The signature
// holds only in scope, the fleet's topic, so that the file cannot be replayed
// in another fleet.
func (r Record) Sign(scope string, key ed25519.PrivateKey) ([]byte, error) {
	data, err := r.Encode()
	if err != nil {
		return nil, err
	}
	signer, _ := key.Public().(ed25519.PublicKey)
	data = Fields{{"signer", base64.StdEncoding.EncodeToString(signer)}}.appendTo(data)
	signature := ed25519.Sign(key, signedBytes(scope, data))
	return Fields{{"signature", base64.StdEncoding.EncodeToString(signature)}}.appendTo(data), nil
}

// VerifyRecord returns the signed part of a record and the key that signed it.
// Whether to trust that key is for the caller to decide.
func VerifyRecord(scope string, data []byte) (Record, ed25519.PublicKey, error) {
	end := bytes.LastIndex(data, []byte("\nsignature:")) + 1
	if end == 0 {
		return Record{}, nil, ErrUnsigned
	}
	signed := data[:end]
	signer, _ := base64.StdEncoding.DecodeString(ParseFields(signed).Get("signer"))
	signature, _ := base64.StdEncoding.DecodeString(ParseFields(data[end:]).Get("signature"))
	if len(signer) != ed25519.PublicKeySize || !ed25519.Verify(signer, signedBytes(scope, signed), signature) {
		return Record{}, nil, errors.New("the signature does not match: the record was changed, or signed for another fleet")
	}
	record, err := ParseRecord(signed)
	return record, signer, err
}

func signedBytes(scope string, data []byte) []byte {
	return append([]byte("fleet record 1\x00"+scope+"\x00"), data...)
}
