package hook_test

import (
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func TestJoiningSparesLaterCommandsTheirFlags(t *testing.T) {
	s := newShop(t)
	s.Fleet("init", "blog")
	api := s.working()
	testbin.Contains(t, api.fleet("status", "busy"), "api: busy")
	testbin.Contains(t, s.card("api").Tool, "claude-code")
	testbin.Contains(t, s.stub("other").refused("inbox", "--fleet", "shop"), "--as NAME")
	testbin.Contains(t, api.refused("join", "--as", "writer"), "give --fleet")
}

func TestALiveConversationKeepsItsName(t *testing.T) {
	s := newShop(t)
	first, second, third := s.working(), s.stub("second"), s.stub("third")
	testbin.Contains(t, second.refused("join", "--as", "api"), "in use by another conversation", "--force")
	testbin.Contains(t, s.Finish(s.Command("fleet", "join", "--as", "api")).Stderr, "in use by another conversation")
	first.fleet("join", "--as", "api", "--role", "payments")

	first.kill()
	testbin.Contains(t, second.fleet("who"), "offline")
	second.fleet("join", "--as", "api")
	second.on("SessionEnd", `"reason":"other"`)
	third.fleet("join", "--as", "api")
	wantNothing(t, second.on("SessionStart", `"source":"resume"`))

	second.fleet("join", "--as", "api", "--force")
	s.send("api", "refunds")
	wantNothing(t, third.on("PostToolUse"))
	testbin.Contains(t, third.refused("inbox"), "--as NAME")
	testbin.Contains(t, second.on("PostToolUse"), "from orch: refunds")
}

func TestOfConversationsThatJoinAtOnceOneWins(t *testing.T) {
	s := newShop(t)
	var joins []*fleettest.Process
	for _, id := range []string{"a", "b", "c", "d", "e", "f"} {
		joins = append(joins, s.Background(s.stub(id).command("join", "--as", "api")))
	}
	winners := 0
	for _, join := range joins {
		if join.Wait() == 0 {
			winners++
		}
	}
	if winners != 1 {
		t.Fatalf("%d conversations got the name", winners)
	}
}

func TestANameThatMovesToAnotherMachineIsLetGo(t *testing.T) {
	s := newShop(t)
	api := s.working()
	s.WriteFile(filepath.Join(s.Home, "fleet/shop/agents/api.yml"), "name: api\nmachine: desktop\nstatus: idle\n") // as it syncs in
	s.send("api", "refunds")
	wantNothing(t, api.on("SessionEnd", `"reason":"other"`))
	testbin.Contains(t, api.on("PostToolUse"), "from desktop, and is no longer yours")
	wantNothing(t, api.on("UserPromptSubmit"))
	s.wantAPI(protocol.Idle, "")
}

func TestOneConversationUnderSeveralNames(t *testing.T) {
	s := newShop(t)
	bridge := filepath.Join(s.Home, "else where", "bridge")
	s.Fleet("init", bridge)
	s.Fleet("join", "--dir", bridge, "--as", "peer")
	api := s.working()
	api.fleet("join", "--dir", bridge, "--as", "envoy")
	s.send("api", "from the shop")
	s.Fleet("send", "--dir", bridge, "--as", "peer", "--to", "envoy", "--subject", "over the bridge", "--body", "hello")
	testbin.Contains(t, api.on("PostToolUse"), "from the shop", "over the bridge", "--as envoy --dir '"+bridge+"'")
	testbin.Contains(t, api.fleet("inbox", "--as", "envoy"), "over the bridge")

	api.fleet("join", "--fleet", "shop", "--as", "helper")
	testbin.Contains(t, api.refused("claim", "--fleet", "shop", "task:x"), "joined as api and helper")
	api.fleet("status", "--as", "helper", "offline")
	testbin.Contains(t, api.fleet("status", "--fleet", "shop", "busy"), "api: busy")
}

func TestAToolStartedWithANameTakesIt(t *testing.T) {
	s := newShop(t)
	s.Env["FLEET_AS"] = "orch"
	testbin.Contains(t, s.stub("first").on("SessionStart", `"source":"startup"`), "You are orch")
	wantNothing(t, s.stub("started by the first").on("SessionStart", `"source":"startup"`))
}
