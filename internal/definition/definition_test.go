package definition

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/protocol"
)

const plain = `{"schema_version": 1, "description": "Notes", "instructions_md": "Keep notes",
 "config": {"name": "release-log",
   "x-agentsfleet": {"triggers": [], "tools": ["memory_recall", "memory_store"], "budget": {"daily_nanos": "1000000000"}}}}`

func with(old, changed string) string { return strings.Replace(plain, old, changed, 1) }

func triggers(list ...string) string { return with("[]", "["+strings.Join(list, ",")+"]") }

func TestTheParserAndTheSchemaAgree(t *testing.T) {
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal([]byte(Schema), &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	const cron, hook = `{"type": "cron", "schedule": "@daily"}`, `{"type": "webhook", "source": "github", `
	cases := map[string]string{
		with(`: 1,`, `: 1.0,`):     "",
		plain:                      "",
		with(`"Keep notes"`, `""`): "",
		triggers(strings.Repeat(cron+",", 7) + cron): "",
		triggers(strings.Repeat(cron+",", 8) + cron): "triggers: has 9",
		triggers(hook + `"events": ["push"], "repositories": ["a/b"], "credential_name": "k", "verifier": {"scheme": "body-hex-sha256", "header": "X-Sig"}}`): "",
		triggers(`{"type": "mention", "source": "slack", "channels": ["C1"]}`):                                                                                "",
		with(`"tools"`, `"tool"`):                                                    "config.x-agentsfleet.tool: unknown key",
		with(`"description"`, `"Description"`):                                       "Description: unknown key",
		with(`"description": "Notes", `, ""):                                         "description: is required",
		with(`"1000000000"`, `1000000000`):                                           "budget.daily_nanos: must be a string",
		with(`"1000000000"`, `"1e9"`):                                                "daily_nanos: \"1e9\" is not",
		with(`"1000000000"`, `"0"`):                                                  "daily_nanos",
		with(`"1000000000"`, `"99999999999999999999"`):                               "daily_nanos",
		with(`"1000000000"`, `"1", "monthly_nanos": ""`):                             "monthly_nanos",
		with(`: 1,`, `: 2,`):                                                         "schema_version: must be 1",
		with("[]", "null"):                                                           "triggers: must be a list",
		with("release-log", "Release Log"):                                           "config.name",
		with("release-log", strings.Repeat("a", 65)):                                 "config.name",
		with("memory_store", "root"):                                                 "tools[1]: unknown tool",
		triggers(`{"type": "cron", "schedule": "@daily", "source": "slack"}`):        "triggers[0].source: a cron trigger has no such key",
		triggers(cron, hook+`"verifier": {"secret": "x"}}`):                          "triggers[1].verifier.secret: unknown key",
		triggers(hook + `"events": []}`):                                             "events: must have 1 to 16",
		triggers(hook + `"events": [` + strings.Repeat(`"e",`, 16) + `"e"]}`):        "events: must have 1 to 16",
		triggers(hook + `"repositories": []}`):                                       "repositories: must have 1 to 64",
		triggers(`{"type": "webhook", "source": "sentry"}`):                          "verifier: is required",
		triggers(`{"type": "mention", "source": "slack"}`):                           "channels: must have",
		triggers(`{"type": "mention", "source": "slack", "channels": ["#general"]}`): "is not a channel's id",
		triggers(`{"type": "api"}`):                                                  "triggers[0].type",
	}
	for _, text := range Examples() {
		cases[text] = ""
	}
	for _, tool := range Tools() {
		cases[with("memory_store", string(tool))] = ""
	}
	for text, want := range cases {
		d, err := Parse(text)
		var document any
		require.NoError(t, json.Unmarshal([]byte(text), &document))
		if verdict := resolved.Validate(document); want != "" {
			require.ErrorContains(t, err, want)
			require.Error(t, verdict, text)
		} else {
			require.NoError(t, err)
			require.NoError(t, verdict, text)
			again, err := Parse(d.JSON())
			require.NoError(t, err)
			require.Equal(t, d, again)
		}
	}
}

func TestWhatNoSchemaCatches(t *testing.T) {
	for text, want := range map[string]string{
		"": "is empty", plain[:40]: "ends before", plain + "{}": "line 3 is not JSON", with(`"config"`, `config`): "line 2 is not JSON", "[]": "the Definition: must be an object",
		with(`"tools"`, `"tools": [], "tools"`):                                  "tools: given twice",
		triggers(`{"type": "cron", "schedule": "0 0 31 2 *"}`):                   "triggers[0].schedule",
		triggers(`{"type": "cron", "schedule": "@daily", "timezone": "Narnia"}`): "triggers[0].timezone",
	} {
		_, err := Parse(text)
		require.ErrorContains(t, err, want)
	}
}

func TestEveryNameHasAnInboxOfItsOwn(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"notes", "-notes", "no--tes", "-", "--", "all", "lead", "con", strings.Repeat("a", 64), strings.Repeat("a", 63)} {
		inbox := Inbox(name)
		require.NoError(t, protocol.CheckNewName(inbox))
		require.Equal(t, name == "notes", name == inbox)
		require.False(t, seen[inbox])
		seen[inbox] = true
	}
}
