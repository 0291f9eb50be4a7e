package cli_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/testbin"
)

// newTeam returns a machine, with no node, whose one fleet has these agents.
func newTeam(t *testing.T, names ...string) (nodetest.Machine, *fleetfs.Fleet) {
	t.Helper()
	machine := nodetest.New(t, "laptop")
	fleet, err := fleetfs.Init(machine.Path("shop"), nil)
	machine.Must(err)
	t.Cleanup(func() { _ = fleet.Close() })
	for _, name := range names {
		_, err := fleet.Join(fleetfs.JoinRequest{Name: name, Machine: "laptop"})
		machine.Must(err)
	}
	return machine, fleet
}

func atOnce(count int, do func(i int)) {
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func TestTwentyProcessesSendFiftyEach(t *testing.T) {
	t.Parallel()
	machine, _ := newTeam(t, "rx", "tx-0", "tx-1", "tx-2", "tx-3")
	atOnce(20, func(sender int) {
		for i := range 50 {
			text := fmt.Sprint(sender, "/", i)
			if _, err := machine.Run("send", "--as", fmt.Sprint("tx-", sender%4), "--to", "rx", "--subject", text, "--body", strings.Repeat(text, 100)); err != nil {
				t.Error(err)
			}
		}
	})
	var inbox []ops.Letter
	machine.Must(machine.JSON(&inbox, "inbox", "--as", "rx"))
	ids, subjects := map[string]bool{}, map[string]bool{}
	for _, letter := range inbox {
		if letter.Body == strings.Repeat(letter.Subject, 100) {
			ids[letter.ID], subjects[letter.Subject] = true, true
		}
	}
	if len(inbox) != 1000 || len(ids) != 1000 || len(subjects) != 1000 {
		t.Fatalf("%d messages, %d ids, %d whole", len(inbox), len(ids), len(subjects))
	}

	// Readers see no error while done moves, and packs, all of that.
	var moved atomic.Bool
	atOnce(3, func(i int) {
		for again := true; again; again = !moved.Load() {
			args := [][]string{{"done", "--all"}, {"inbox", "--brief"}, {"watch", "--timeout", "20ms"}}[i]
			var stderr strings.Builder
			cmd := machine.Command(append(args, "--as", "rx")...)
			cmd.Stderr = &stderr
			if err := cmd.Run(); stderr.Len() > 0 || err != nil && cmd.ProcessState.ExitCode() != 2 {
				t.Errorf("%s: %v: %s", args, err, &stderr)
			}
			moved.CompareAndSwap(false, i == 0)
		}
	})
	if left := machine.Fleet("inbox", "--as", "rx"); !strings.HasPrefix(left, "no unread messages") {
		t.Errorf("left: %.200s", left)
	}
}

func TestAKilledSendReachesEveryoneOrNoOne(t *testing.T) {
	t.Parallel()
	names := []string{"tx"}
	for i := range 100 {
		names = append(names, fmt.Sprint("rx-", i))
	}
	machine, fleet := newTeam(t, names...)
	delivered := 0
	for _, sign := range []string{".fleet-local/agents/tx/.tmp-*", ".fleet-local/agents/tx/outbox-*", "inbox/rx-0/*.md", "inbox/rx-60/*.md"} {
		before, _ := filepath.Glob(fleet.Path(sign))
		send := machine.Command("send", "--as", "tx", "--to", "all", "--subject", "x", "--body", strings.Repeat("x", 50_000))
		killWhen(t, send, func() bool { now, _ := filepath.Glob(fleet.Path(sign)); return len(now) > len(before) })

		machine.Fleet("inbox", "--as", "tx")
		first := len(fleet.Unread("rx-0"))
		for _, name := range names[1:] {
			if got := len(fleet.Unread(name)); got != first || got > delivered+1 {
				t.Fatalf("killed at %s: %s has %d messages, and rx-0 has %d", sign, name, got, first)
			}
		}
		delivered = first
		if debris, _ := filepath.Glob(fleet.Path(".fleet-local/agents/tx/*")); len(debris) != 1 {
			t.Fatalf("beside the lock: %v", debris)
		}
	}
	if delivered < 3 {
		t.Errorf("only %d of the 3 committed sends arrived", delivered)
	}
}

// killWhen kills a command as soon as a condition holds, unless it ends first.
func killWhen(t *testing.T, cmd *exec.Cmd, holds func() bool) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var ended atomic.Bool
	atOnce(2, func(i int) {
		if i == 0 {
			_ = cmd.Wait()
			ended.Store(true)
			return
		}
		for !ended.Load() {
			if holds() {
				_ = cmd.Process.Kill()
			}
		}
	})
}

func TestOfRacingFoundersOneOrchestrates(t *testing.T) {
	t.Parallel()
	machine := nodetest.New(t, "laptop")
	var winners atomic.Int32
	atOnce(12, func(i int) {
		if _, err := machine.Run("init", "shop"); err != nil {
			t.Error(err)
		}
		if _, err := machine.Run("join", "--as", fmt.Sprint("orch-", i), "--orchestrator"); err == nil {
			winners.Add(1)
		}
	})
	var members []ops.Member
	machine.Must(machine.JSON(&members, "who"))
	if winners.Load() != 1 || len(members) != 1 || !members[0].Orchestrator {
		t.Errorf("%d won: %+v", winners.Load(), members)
	}
	machine.Fleet("doctor")
}

func TestFleetLinksNothingHeavy(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", "./cmd/fleet")
	list.Dir = testbin.Module()
	linked, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"net/http", "crypto/tls", "github.com/syncthing/", "github.com/modelcontextprotocol/"} {
		if strings.Contains(string(linked), "\n"+heavy) {
			t.Errorf("fleet links %s, which slows every call", heavy)
		}
	}
}
