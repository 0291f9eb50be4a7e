package hook_test

import (
	"cmp"
	"encoding/json"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func TestMain(m *testing.M) { fleettest.Main(m) }

// A shop is a machine with a fleet, in which orch has joined by hand.
type shop struct {
	*fleettest.Machine
	t testing.TB
}

func newShop(t *testing.T) shop {
	t.Parallel()
	return openShop(t)
}

func openShop(t testing.TB) shop {
	m := fleettest.NewMachine(t, "laptop")
	m.Fleet("init", "shop")
	m.Fleet("join", "--as", "orch", "--orchestrator")
	return shop{m, t}
}

// send returns the message's id.
func (s shop) send(to, subject string, flags ...string) string {
	s.t.Helper()
	args := []string{"send", "--fleet", "shop", "--as", "orch", "--to", to, "--subject", subject, "--body", "about " + subject}
	return strings.Fields(s.Fleet(append(args, flags...)...))[1]
}

func (s shop) card(name string) ops.Member {
	s.t.Helper()
	var members []ops.Member
	if err := json.Unmarshal([]byte(s.Fleet("who", "--fleet", "shop", "--json")), &members); err != nil {
		s.t.Fatal(err)
	}
	if i := slices.IndexFunc(members, func(m ops.Member) bool { return m.Name == name }); i >= 0 {
		return members[i]
	}
	return ops.Member{}
}

// wantAPI checks the card of api.
func (s shop) wantAPI(status protocol.Status, task string) {
	s.t.Helper()
	if card := s.card("api"); card.Status != status || card.Task != task {
		s.t.Fatalf("the card says %s (%s), not %s (%s)", card.Status, card.Task, status, task)
	}
}

func (s shop) awaitAPI(status protocol.Status) {
	s.t.Helper()
	testbin.Eventually(s.t, "api is "+string(status), func() bool { return s.card("api").Status == status })
}

// awaitAsleep waits until an agent is idle, with a waker in some state.
func (s shop) awaitAsleep(name string, wake protocol.Wake) {
	s.t.Helper()
	testbin.Eventually(s.t, name+" is idle, and its waker says "+string(wake), func() bool {
		card := s.card(name)
		return card.Status == protocol.Idle && card.Listening && card.Wake == wake
	})
}

func wantNothing(t *testing.T, text string) {
	t.Helper()
	if text != "" {
		t.Fatalf("want nothing, got:\n%s", text)
	}
}

// A stub stands in for Claude Code where a test needs exact events in an exact
// order. The tests with the real tools show that they send these.
type stub struct {
	shop
	id      string
	process *fleettest.Process
}

func (s shop) stub(id string) stub { return stub{s, id, s.Start("sleep", "600")} }

// working returns a conversation that has joined as api, and is in mid-turn.
func (s shop) working() stub {
	c := s.stub("talk-of-api")
	c.fleet("join", "--fleet", "shop", "--as", "api")
	testbin.Contains(s.t, c.on("PostToolUse"), "end your turn")
	return c
}

func (c stub) command(args ...string) *exec.Cmd {
	cmd := c.Command("fleet", args...)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_SESSION_ID="+c.id, "CLAUDE_PID="+strconv.Itoa(c.process.Cmd.Process.Pid))
	return cmd
}

func (c stub) fleet(args ...string) string {
	c.t.Helper()
	result := c.Finish(c.command(args...))
	if result.Exit != 0 {
		c.t.Fatalf("fleet %v: %+v", args, result)
	}
	return result.Stdout
}

func (c stub) refused(args ...string) string {
	c.t.Helper()
	result := c.Finish(c.command(args...))
	if result.Exit != 1 {
		c.t.Fatalf("fleet %v was not refused: %+v", args, result)
	}
	return result.Stderr
}

// hook prepares a hook for an event with more fields, given as JSON members.
func (c stub) hook(event string, fields []string, flags ...string) *exec.Cmd {
	fields = append([]string{`"hook_event_name":"` + event + `"`, `"session_id":"` + c.id + `"`, `"cwd":` + strconv.Quote(c.Project)}, fields...)
	cmd := c.command(append([]string{"hook"}, flags...)...)
	cmd.Stdin = strings.NewReader("{" + strings.Join(fields, ",") + "}")
	return cmd
}

// on runs the hook, and returns what it tells the model, or else the person.
func (c stub) on(event string, fields ...string) string {
	c.t.Helper()
	result := c.Finish(c.hook(event, fields))
	var reply struct {
		SystemMessage      string
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	err := json.Unmarshal([]byte(cmp.Or(result.Stdout, "{}")), &reply)
	if result.Exit != 0 || result.Stderr != "" || err != nil || cmp.Or(reply.HookSpecificOutput.HookEventName, event) != event {
		c.t.Fatalf("%s: %+v", event, result)
	}
	return cmp.Or(reply.HookSpecificOutput.AdditionalContext, reply.SystemMessage)
}

// sleep ends the turn, and returns the background hook.
func (c stub) sleep() *fleettest.Process {
	c.on("Stop")
	return c.Background(c.hook("Stop", nil, "--wait"))
}

func (c stub) kill() {
	_ = c.process.Cmd.Process.Kill()
	c.process.Wait()
}
