package setup

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
)

// requireKept checks that a decoded file still has all that it had.
func requireKept(t *testing.T, was, now any) {
	switch was := was.(type) {
	case map[string]any:
		require.IsType(t, was, now)
		for key, value := range was {
			if key != "fleet" {
				requireKept(t, value, now.(map[string]any)[key])
			}
		}
	case []any:
		require.IsType(t, was, now)
		require.GreaterOrEqual(t, len(now.([]any)), len(was))
		for i := range was {
			requireKept(t, was[i], now.([]any)[i])
		}
	default:
		require.Equal(t, spell(was), spell(now))
	}
}

func spell(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// fuzzEdits checks that an install is whole, keeps the user's values, is done once and can be undone.
func fuzzEdits(f *testing.F, e edits, decode func([]byte, any) error) {
	f.Fuzz(func(t *testing.T, text string) {
		var was, now, undone map[string]any
		installed, err := e.install(text)
		if err != nil || !utf8.ValidString(text) || strings.Contains(text, "fleet") || decode([]byte(text), &was) != nil {
			return
		}
		require.NoError(t, decode([]byte(installed), &now))
		requireKept(t, was, now)
		require.Empty(t, e.survey(installed).missing)
		again, err := e.install(installed)
		require.NoError(t, err)
		require.Equal(t, installed, again)

		removed, err := e.remove(installed, receipt{Original: text})
		require.NoError(t, err)
		require.NoError(t, decode([]byte(removed), &undone))
		requireKept(t, was, undone)
		require.NotContains(t, removed, "fleet")
	})
}

func FuzzEditsOfJSON(f *testing.F) {
	f.Add("{\r\n\t\"permissions\": {\"allow\": [\"Bash(ls)\"]},\r\n\t\"mcpServers\": {\"a\": {}}, \"n\": 1e3\r\n}")
	f.Add(`{"permissions":{"allow":[]}}`)
	f.Add(`{"permissions":{"allow":[1]}}`)
	f.Add(`{"permissions":{},"permissions":{"allow":["a"]}}`)
	fuzzEdits(f, jsonEdits{rules: []string{"mcp__fleet"}, server: &claudeServer{Command: "/bin/fleet"}}, json.Unmarshal)
}

func FuzzEditsOfTOML(f *testing.F) {
	f.Add("model = 'x' # mine\n[sandbox_workspace_write]\nwritable_roots = [\n  \"/a\", # b\n]\n[mcp_servers.a]\ncommand = \"\"\"\na\"\"\"")
	f.Add("sandbox_workspace_write.network_access = true\r\n[[a]]\r\nb = {c = 1}")
	f.Add("[sandbox_workspace_write]\nwritable_roots = []")
	fuzzEdits(f, codexEdits{program: "/bin/fleet", roots: []string{"/home/me/fleet"}}, toml.Unmarshal)
}
