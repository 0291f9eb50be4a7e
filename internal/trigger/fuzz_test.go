package trigger

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/protocol"
)

func FuzzWebhooks(f *testing.F) {
	f.Add([]byte(`{"action":"opened","repository":{"full_name":"a/b"},"text":"`+"\xff\x00\r\n"+`"}`), "sha256=00")
	h := hook{Trigger: definition.Trigger{Source: "github"}, key: "key"}
	f.Fuzz(func(t *testing.T, body []byte, given string) {
		mac := hmac.New(sha256.New, []byte(h.key))
		mac.Write(body)
		right := hex.EncodeToString(mac.Sum(nil))
		header := func(value string) http.Header { return http.Header{"X-Hub-Signature-256": {value}} }
		require.True(t, h.signed(header("sha256="+right), body))
		require.False(t, h.signed(header("sha256="+right), append([]byte(" "), body...)))
		require.Equal(t, strings.EqualFold(strings.TrimPrefix(given, "sha256="), right), h.signed(header(given), body))

		e := readEvent(nil, body)
		for _, text := range []string{payloadText(body), label(e.name()), label(e.repository)} {
			require.NoError(t, protocol.CheckText("payload", text, standing.MaxText))
		}
	})
}
