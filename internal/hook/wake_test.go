package hook_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func TestWakeUpsInARowAreCapped(t *testing.T) {
	s := newShop(t)
	s.Fleet("config", "set", "wake.limit", "2")
	api := s.working()
	for _, subject := range []string{"first", "second"} {
		waker := api.sleep()
		s.awaitAsleep("api", protocol.WakeHook)
		s.send("api", subject)
		if waker.Wait() != 2 || strings.Contains(waker.Output(), subject) {
			t.Fatal("the hook did not wake with words of its own")
		}
		testbin.Contains(t, api.on("UserPromptSubmit", `"prompt":`+strconv.Quote(waker.Output())), "from orch: "+subject)
		api.fleet("join") // which must not lift the cap
		testbin.Contains(t, api.refused("wake", "--resume"), "only a person")
	}
	testbin.Contains(t, api.on("Stop"), "woken api 2 times in a row")
	waker := api.sleep()
	s.send("api", "third")
	s.awaitAsleep("api", protocol.WakePaused)
	testbin.Contains(t, s.Fleet("who"), "wake-ups paused for a person")

	testbin.Contains(t, api.on("UserPromptSubmit", `"prompt":"carry on"`), "from orch: third")
	api.on("Stop")
	s.awaitAsleep("api", protocol.WakeHook)
	s.send("api", "fourth")
	if waker.Wait() != 2 {
		t.Fatal("a person's word did not lift the cap")
	}
}

func TestLowPriorityWakesNoOneAndOneWakerWaits(t *testing.T) {
	s := newShop(t)
	api := s.working()
	s.send("api", "no hurry", "--priority", "low")
	waker := api.sleep()
	s.awaitAsleep("api", protocol.WakeHook)
	if api.sleep().Wait() != 0 || !waker.Running() {
		t.Fatal("want the second waker gone and the first still waiting")
	}
	s.send("api", "hurry")
	waker.Wait()
	testbin.Contains(t, api.on("UserPromptSubmit"), "from orch: no hurry", "from orch: hurry")
}

func TestWhoSaysWhenAnAgentCannotBeWoken(t *testing.T) {
	s := newShop(t)
	s.Fleet("config", "set", "watch.every", "50ms")
	api := s.working()
	waker := api.sleep()
	s.awaitAsleep("api", protocol.WakeHook)
	testbin.Contains(t, s.Fleet("who"), "[wakes by hook]", "[cannot be woken]")

	_ = waker.Cmd.Process.Kill()
	waker.Wait()
	testbin.Contains(t, string(s.card("api").Wake), "none")

	waker = api.sleep()
	s.awaitAsleep("api", protocol.WakeHook)
	api.kill()
	if waker.Wait() != 0 {
		t.Fatal("the waker outlived its tool badly")
	}
	s.wantAPI(protocol.Offline, "")
}

// withCommand joins an agent in some other tool, and returns a function that
// waits for its wake command to have run so many times.
func (s shop) withCommand(name, then string) (awaitRuns func(int) []string) {
	s.Fleet("config", "set", "watch.every", "50ms")
	s.Fleet("join", "--as", name)
	log := filepath.Join(s.Project, "wakes")
	s.WriteFile(log, "")
	s.t.Cleanup(func() { _ = os.RemoveAll(filepath.Join(s.Home, ".local")) }) // which dismisses the waker
	testbin.Contains(s.t, s.Fleet("wake", "--as", name, "--command", `echo "$FLEET_AS: $FLEET_WAKE_TEXT" >>wakes; `+then), "wakes by command")
	return func(count int) (runs []string) {
		s.t.Helper()
		testbin.Eventually(s.t, "the wake command has run", func() bool {
			runs = strings.SplitAfter(s.ReadFile(log), "\n")
			return len(runs) > count
		})
		return runs[:len(runs)-1]
	}
}

func TestAWakeCommandRunsOnceUntilItIsAnswered(t *testing.T) {
	s := newShop(t)
	awaitRuns := s.withCommand("t3", "true")
	s.send("t3", "$(touch hacked)")
	testbin.Contains(t, awaitRuns(1)[0], "t3: [fleet wake-up]", "fleet inbox --as t3")
	s.send("t3", "second")
	s.send("t3", "third")
	testbin.Contains(t, s.Fleet("wake", "--as", "t3"), "1 of 20")

	s.Fleet("inbox", "--as", "t3")
	s.send("t3", "fourth")
	awaitRuns(2)
	testbin.Contains(t, s.Fleet("wake", "--as", "t3"), "2 of 20")
	testbin.Contains(t, s.Fleet("wake", "--as", "t3", "--off"), "cannot be woken")
	if runs := awaitRuns(2); len(runs) != 2 || strings.Contains(runs[0], "hacked") {
		t.Fatalf("runs: %q", runs)
	}
}

func TestAFailedWakeCommandIsRetriedAndReported(t *testing.T) {
	s := newShop(t)
	awaitRuns := s.withCommand("t3", "echo no such thread; exit 3")
	s.send("t3", "refunds")
	awaitRuns(2)
	testbin.Eventually(t, "doctor names the failure", func() bool {
		return strings.Contains(s.Finish(s.Command("fleet", "doctor")).Stdout, "exit status 3: no such thread")
	})
}

func TestAWakeCommandComesBackAfterARestart(t *testing.T) {
	s := newShop(t)
	awaitRuns := s.withCommand("t3", `[ -e killed ] || { touch killed; kill -9 $PPID; }`)
	s.send("t3", "refunds")
	testbin.Eventually(t, "the waker is dead", func() bool { return s.card("t3").Wake == protocol.WakeNone })
	testbin.Contains(t, s.Finish(s.Command("fleet", "doctor")).Stdout, "nothing is waiting to run the wake command of t3")

	s.Fleet("join", "--as", "t3")
	s.Fleet("inbox", "--as", "t3")
	s.send("t3", "again")
	awaitRuns(2)
}

func TestAnAgentCannotChangeSettingsOrWhoIsTrusted(t *testing.T) {
	s := newShop(t)
	s.Fleet("config", "set", "sync.listen", "127.0.0.1:0")
	api := s.working()
	for _, command := range []string{"config set wake.limit 999", "config set confine.read /", "invite", "pair fleet-own-x", "machines add DEVICE", "machines remove desktop"} {
		testbin.Contains(t, api.refused(strings.Fields(command)...), "only a person")
	}
}

func TestAnAgentCannotChooseAWakeCommand(t *testing.T) {
	s := newShop(t)
	api := s.working()
	testbin.Contains(t, api.refused("wake", "--command", "touch hacked"), "only a person")
	card := filepath.Join(s.Home, "fleet/shop/agents/orch.yml")
	s.WriteFile(card, s.ReadFile(card)+"wake: command\ncommand: touch hacked\n")
	testbin.Contains(t, s.Finish(s.Command("fleet", "wake", "--as", "orch", "--foreground")).Stderr, "has no wake command")
	testbin.Contains(t, string(s.card("orch").Wake), "none")
}
