package protocol_test

import (
	"crypto/ed25519"
	"strings"
	"testing"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

func TestAMessagesSignatureCoversAllOfIt(t *testing.T) {
	public, key, _ := ed25519.GenerateKey(nil)
	message := protocol.Message{ID: "1", From: "orch", To: "api", Subject: "go", Body: "one\r\r\ntwo \n", Created: protocol.At(time.Now())}
	message.Signature = message.Signed("shop", key)
	data, err := message.Encode()
	if err != nil {
		t.Fatal(err)
	}
	signed := func(scope string, name protocol.MessageName, text string) bool {
		read, err := protocol.ParseMessage(name, []byte(text))
		return err == nil && public.Equal(read.Signer(scope, name))
	}
	name, text := message.Name(), string(data)
	if !signed("shop", name, text) {
		t.Fatal("the signature does not hold")
	}
	for change, holds := range map[string]bool{
		"another fleet":     signed("other", name, text),
		"another sender":    signed("shop", protocol.MessageName(strings.Replace(string(name), "orch", "lead", 1)), text),
		"another file":      signed("shop", "0"+name, text),
		"another recipient": signed("shop", name, strings.Replace(text, "to: api", "to: web", 1)),
		"another type":      signed("shop", name, strings.Replace(text, "type: note", "type: task", 1)),
		"a longer body":     signed("shop", name, text+"three"),
	} {
		if holds {
			t.Errorf("the signature holds for %s", change)
		}
	}
}
