package vault

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/roster"
)

func init() { workFactor = 1 }

func TestAKeyIsReplacedOnlyByItsHolder(t *testing.T) {
	home, statement := t.TempDir(), []byte("run this")
	first, err := Create(home, keyring.Creation{Passphrase: "one"})
	require.NoError(t, err)
	signature, err := first.Sign(statement, "one")
	require.NoError(t, err)
	require.True(t, first.Verify(statement, signature))
	require.False(t, first.Verify([]byte("run that"), signature))

	_, err = Create(home, keyring.Creation{Passphrase: "two"})
	require.ErrorContains(t, err, "--replace")
	_, err = Create(home, keyring.Creation{Passphrase: "two", Replace: true, Old: "wrong"})
	require.ErrorContains(t, err, "the old key must agree")
	second, err := Create(home, keyring.Creation{Passphrase: "two", Replace: true, Old: "one"})
	require.NoError(t, err)
	require.True(t, second.sound() && second.startsWith(first))
	require.False(t, second.Verify(statement, signature), "the old key approves nothing more")

	other, err := Create(t.TempDir(), keyring.Creation{Passphrase: "three"})
	require.NoError(t, err)
	other[0].Endorsement = second[1].Endorsement
	require.False(t, append(first, other[0]).sound())
}

func TestOnlyOneMachineOpensASecret(t *testing.T) {
	mine, theirs := t.TempDir(), t.TempDir()
	key, err := roster.EnsureSigningKey(mine)
	require.NoError(t, err)
	_, err = roster.EnsureSigningKey(theirs)
	require.NoError(t, err)
	sealed, err := Seal(key.Public().(ed25519.PublicKey), []byte("hunter2"))
	require.NoError(t, err)
	value, err := Unseal(mine, sealed)
	require.NoError(t, err)
	require.Equal(t, "hunter2", value)
	_, err = Unseal(theirs, sealed)
	require.Error(t, err)
}

func TestScrubbing(t *testing.T) {
	const pem = "-----BEGIN KEY-----\nMIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC\n-----END KEY-----\n"
	scrubber := NewScrubber([]string{"s3cr3t/Token+42", "1234", pem})
	for text, want := range map[string]string{
		"nothing here, 123 4":                      "nothing here, 123 4",
		"a s3cr3t/Token+42 b s3cr3t/Token+42":      "a [secret] b [secret]",
		"pin=1234.":                                "pin=[secret].",
		"cut: cr3t/Toke":                           "cut: [secret]",
		"?t=" + url.QueryEscape("s3cr3t/Token+42"): "?t=[secret]",
		"2: hkiG9w0BAQEFAASC\r\n":                  "2: [secret]\r\n",
	} {
		require.Equal(t, want, scrubber.Scrub(text))
	}
	for size := 9; size < 130; size++ { // every alignment, and every tail after a wrap
		secret := strings.Repeat("Zq9x-Token_1234", 9)[:size]
		for _, before := range []string{"", "u", "u:"} {
			encoded := base64.StdEncoding.EncodeToString([]byte(before + secret + "\n"))
			if len(encoded) > 76 {
				encoded = encoded[:76] + "\n" + encoded[76:]
			}
			left := strings.NewReplacer("[secret]", "", "\n", "").Replace(NewScrubber([]string{secret}).Scrub(encoded))
			require.Contains(t, []string{"", "Cg=="}, left, "only the line's end may show of %s", encoded)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		secret, before := rapid.StringMatching(`[!-~]{12,40}`).Draw(t, "secret"), rapid.StringMatching(`[ -~]{0,5}`).Draw(t, "before")
		if strings.ContainsAny(secret, "[]") {
			t.Skip()
		}
		for _, encode := range []func([]byte) string{func(b []byte) string { return string(b) }, hex.EncodeToString, base64.StdEncoding.EncodeToString} {
			scrubbed := NewScrubber([]string{secret}).Scrub(encode([]byte(before + secret)))
			require.Less(t, len(strings.ReplaceAll(scrubbed, "[secret]", "")), len(encode([]byte(before)))+9)
		}
	})
}
