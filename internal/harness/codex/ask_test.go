package codex

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

// The fields are those of `codex app-server generate-json-schema --experimental`.
func TestARequestShowsAllThatAYesGrants(t *testing.T) {
	for request, want := range map[string]string{
		`{"command": "ls", "additionalPermissions": null, "networkApprovalContext": null}`:          "",
		`{"command": "ls", "additionalPermissions": {"network":{"enabled":true}}}`:                  "\nwith the permissions: " + `{"network":{"enabled":true}}`,
		`{"command": null, "networkApprovalContext": {"host": "example.com", "protocol": "https"}}`: "\nwith access to: example.com",
		`{"grantRoot": "/srv"}`: "\nwith writes from now on under: /srv",
	} {
		var p params
		require.NoError(t, json.Unmarshal([]byte(request), &p))
		require.Equal(t, want, p.alsoGranted())
	}
}
