package vault

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzNoFormOfASecretSurvives(f *testing.F) {
	f.Add("hunter2-\"<é> +/=", "me:", " done\n")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		// The mark itself may spell part of a secret, and white space around one is not secret.
		if secret = strings.TrimSpace(secret); len(secret) < fragment || strings.ContainsAny(secret, "[]") {
			return
		}
		s := NewScrubber([]string{secret})
		quoted, _ := json.Marshal(secret)
		for _, form := range []string{secret, string(quoted), url.QueryEscape(secret), hex.EncodeToString([]byte(secret))} {
			require.NotContains(t, s.Scrub(before+form+after), form)
		}
		encoded := s.Scrub(base64.StdEncoding.EncodeToString([]byte(before + secret + after)))
		require.Contains(t, encoded, scrubbed)
		require.Equal(t, before, NewScrubber(nil).Scrub(before))
	})
}
