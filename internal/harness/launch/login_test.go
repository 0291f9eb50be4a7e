package launch

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALoginFollowsRenewalsAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	l := &login{theirs: filepath.Join(t.TempDir(), "auth.json"), root: dir, ours: "auth.json"}
	ours := filepath.Join(dir, l.ours)
	write := func(path, content string) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		require.NoError(t, l.sync())
	}
	holds := func(path, want string) {
		t.Helper()
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.JSONEq(t, want, string(content))
	}
	const first, second, third = `{"url":"a","tokens":{"refresh_token":"one","expiresAt":1000}}`,
		`{"url":"a","tokens":{"refresh_token":"two","expiresAt":2000}}`, `{"url":"a","tokens":{"refresh_token":"three","expiresAt":3000}}`
	write(l.theirs, first)
	holds(ours, first)
	write(l.theirs, `{"url":"a","tok`) // caught half written
	holds(ours, first)
	write(l.theirs, second)
	holds(ours, second)

	write(ours, `{"url":"elsewhere","more":"x","tokens":{"refresh_token":"three","expiresAt":3000,"access_token":"new"}}`)
	holds(l.theirs, third)
	for _, junk := range []string{"", "{}", "null", `{"tokens":{"refresh_token":"","expiresAt":0}}`, `{"tokens":{"refresh_token":{"a":"b"}}}`} {
		write(ours, junk)
		holds(l.theirs, third)
	}

	// A login that has time left needs no renewal, so a new token is the agent's doing.
	lasting := fmt.Sprintf(`{"tokens":{"refresh_token":"mine","expiresAt":%d}}`, time.Now().Add(time.Hour).UnixMilli())
	write(l.theirs, lasting)
	write(ours, third)
	holds(l.theirs, lasting)

	// Codex dates a login inside its token, which also names the account.
	codex := func(account string, left time.Duration, refreshed string) string {
		claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"sub":%q,"exp":%d}`, account, time.Now().Add(left).Unix()))
		return fmt.Sprintf(`{"last_refresh":%q,"tokens":{"access_token":"e30.%s.x","refresh_token":%[1]q}}`, refreshed, claims)
	}
	due, renewed := codex("me", time.Minute, "one"), codex("me", time.Hour, "two")
	write(l.theirs, due)
	write(ours, codex("another", time.Hour, "two"))
	holds(l.theirs, due)
	write(ours, renewed)
	holds(l.theirs, renewed)
	write(ours, codex("me", time.Hour, "three"))
	holds(l.theirs, renewed)
	write(l.theirs, third)

	// A link that the agent leaves is neither read nor written through.
	outside := filepath.Join(t.TempDir(), "other")
	write(outside, first)
	require.NoError(t, os.Remove(ours))
	if os.Symlink(outside, ours) != nil {
		t.Skip("no symlinks here")
	}
	require.NoError(t, l.sync())
	holds(l.theirs, third)
	write(l.theirs, second)
	holds(outside, first)
	holds(ours, second)
}
