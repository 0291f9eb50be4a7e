package launch

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnAgentCannotChangeALoginThatIsNotDue(f *testing.F) {
	f.Add([]byte(`{"url":"b","oauth":{"refreshToken":"theirs","expiresAt":1000}}`))
	f.Fuzz(func(t *testing.T, ours []byte) {
		_, changed := renew([]byte(`{"url":"a","oauth":{"refreshToken":"mine","expiresAt":9999999999999}}`), ours, false)
		require.False(t, changed)

		merged, _ := renew([]byte(`{"url":"a","oauth":{"refreshToken":"mine","expiresAt":1000}}`), ours, false)
		var login struct {
			URL   string
			OAuth map[string]json.RawMessage
		}
		require.NoError(t, json.Unmarshal(merged, &login))
		require.Equal(t, "a", login.URL)
		require.Len(t, login.OAuth, 2)
	})
}
