package claude

import (
	"testing"

	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/harness/launch/launchtest"
)

func FuzzStream(f *testing.F) {
	f.Add(`{"type":"user","message":{"content":[{"type":"tool_result","content":"a"}]}}` + "\n" + `{"type":"result","is_error":true}`)
	f.Add(`{"type":"control_request","request_id":"1","request":{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":[]}}}`)
	f.Add(`{"type":"rate_limit_event"}` + "\n" + `{"type":"system","subtype":"init","tools":7}` + "\nnot JSON")
	launchtest.Fuzz(f, `{"type":"assistant","message":{"content":[{"type":"text","text":"hello"}]}}`, func(p *launch.Process) func(line) {
		return (&run{Process: p, messages: map[string]string{}}).handle
	})
}
