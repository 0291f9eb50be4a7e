package codex

import (
	"testing"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/harness/launch/launchtest"
)

func FuzzStream(f *testing.F) {
	f.Add(`{"method":"turn/completed","params":{"turn":{"status":"failed"}}}` + "\n" + `{"method":"error","params":{"willRetry":true}}`)
	f.Add(`{"method":"item/started","params":{"item":{"type":"fileChange","changes":[{}]}}}` + "\n" + `{"id":1,"method":"item/fileChange/requestApproval"}`)
	f.Add(`{"method":"thread/tokenUsage/updated"}` + "\n" + `{"method":"account/rateLimits/updated"}` + "\nnot JSON")
	launchtest.Fuzz(f, `{"method":"item/completed","params":{"item":{"type":"agentMessage","text":"hello"}}}`, func(p *launch.Process) func(incoming) {
		return newRun(p, harness.Spec{}).handle
	})
}
