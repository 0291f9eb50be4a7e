// Package vault holds what only a person can do with a key: it makes and uses
// the approval key, and seals secrets. It links age and ssh, so only fleetd
// imports it, and `fleet` reaches it through package keyring.
package vault

import (
	"encoding/json"
	"io"

	"github.com/fleetfs/fleet/internal/keyring"
)

// Serve answers one request.
func Serve(home string, in io.Reader, out io.Writer) error {
	var request keyring.Request
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return err
	}
	answer, err := respond(home, request)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(answer)
}

func respond(home string, request keyring.Request) (answer keyring.Answer, err error) {
	if request.Seal != nil {
		answer.Result, err = Seal(request.Seal.To, request.Seal.Value)
		return answer, err
	}
	var chain Chain
	if request.Create != nil {
		chain, err = Create(home, *request.Create)
	} else {
		chain, err = Trusted(home)
	}
	if err == nil && request.Sign != nil {
		answer.Result, err = chain.Sign(request.Sign.Statement, request.Sign.Passphrase)
	}
	answer.Key = chain.Key()
	return answer, err
}
