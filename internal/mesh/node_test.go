package mesh_test

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestUpAndDownAreSafeToRepeat(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, strings.Repeat("too-long-for-a-socket-", 5))
	testbin.Contains(t, m.Fleet("down"), "not running")
	testbin.Contains(t, m.Fleet("machines", "--json"), "[]")
	var racing sync.WaitGroup
	for range 4 {
		racing.Go(func() {
			if err := m.Up(); err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	first := m.Home.ReadStatus()
	testbin.Contains(t, m.Fleet("up"), "already up on "+first.Listen, "no discovery")
	m.Fleet("up", "--foreground")

	m.Kill()
	testbin.Contains(t, m.Fleet("up"), "is up on "+first.Listen)
	if machines(m)[0].Device != first.Machines[0].Device {
		t.Error("the device id changed")
	}
	testbin.Contains(t, m.Fleet("down")+m.Fleet("down"), "is down", "not running")

	log, err := os.ReadFile(m.Home.LogFile())
	m.Must(err)
	for line := range strings.Lines(string(log)) {
		var entry struct{ Time, Level, Msg string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Level != "INFO" || entry.Time == "" {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestUpExplainsWhatIsWrong(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	m.Must(err)
	defer taken.Close()
	m.Refuses("is not HOST:PORT", "up", "--listen", "22700")
	m.Refuses("an IP address of this machine", "up", "--listen", "192.0.2.1:22700")
	m.Refuses("choose another port", "up", "--listen", taken.Addr().String())
	if m.Home.Running() {
		t.Fatal("a failed start left a node")
	}
	other := nodetest.Started(t, "other")
	m.Start().Refuses("choose another port", "up", "--listen", other.Home.ReadStatus().Listen)
	m.Env = append(m.Env, "FLEET_ROOT="+other.Root)
	m.Refuses("run `fleet down` first", "up")
}

func TestForegroundEndsOnASignal(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot interrupt another")
	}
	m := nodetest.New(t, "desk")
	node := m.Command("up", "--foreground", "--listen", "127.0.0.1:0")
	m.Must(node.Start())
	testbin.Eventually(t, "the node is up", func() bool { return m.Home.ReadStatus().PID == node.Process.Pid })
	m.Must(node.Process.Signal(os.Interrupt))
	m.Must(node.Wait())
}

func TestANodeStopsWhenItsHomeIsDeleted(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("open files cannot be deleted")
	}
	m := nodetest.New(t, "desk")
	node := m.Command("up", "--foreground", "--listen", "127.0.0.1:0")
	m.Must(node.Start())
	testbin.Eventually(t, "the node is up", func() bool { return m.Home.ReadStatus().Running })
	testbin.Eventually(t, "the home is deleted", func() bool { return os.RemoveAll(string(m.Home)) == nil })
	defer time.AfterFunc(time.Minute, func() { _ = node.Process.Kill() }).Stop()
	m.Must(node.Wait())
}

func TestTwoHomesNeverSyncOneFolder(t *testing.T) {
	t.Parallel()
	first, second := nodetest.New(t, "first"), nodetest.New(t, "second")
	first.Fleet("init", "shop")
	first.Start()
	second.Env = append(second.Env, "FLEET_ROOT="+first.Root)
	var status control.Status
	if second.Must(second.Start().JSON(&status, "up")); len(status.Fleets) > 0 {
		t.Fatal("both nodes sync the fleet")
	}
	first.Must(first.Down())
	if second.Must(second.JSON(&status, "up")); len(status.Fleets) != 1 {
		t.Error("the fleet is not taken over from a node that has gone")
	}
}

func TestTheNodeYieldsToASyncthingThatComesLater(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	m.Fleet("init", "shop")
	m.Start().Must(os.Mkdir(m.Path(".stfolder"), 0o755))
	var status control.Status
	if m.Must(m.JSON(&status, "up")); len(status.Fleets) > 0 || has(m, "shop/.stfolder") {
		t.Error("the node still claims the fleet")
	}
	m.AwaitFile(".stignore", ".fleet-local")
}

// The stand-in for systemctl starts the unit's own command line.
func TestServiceInstall(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it would register with this machine's real service manager")
	}
	m, tools := nodetest.New(t, "desk"), t.TempDir()
	m.Env = append(m.Env, "PATH="+tools)
	m.Start().Refuses("crontab", "service", "install")
	units := filepath.Join(m.Dir, ".config", "systemd", "user", "*.service")
	if left, _ := filepath.Glob(units); len(left) > 0 || !m.Home.Running() {
		t.Fatalf("a failed install left %v, or stopped the node", left)
	}

	m.Must(os.WriteFile(filepath.Join(tools, "systemctl"), []byte(`#!/bin/sh
echo "$*" >>"$HOME/calls"
[ "$2" = restart ] || exit 0
exec >/dev/null 2>&1
while IFS== read -r key value; do
	[ "$key" = ExecStart ] && eval "$value" &
done <"$HOME/.config/systemd/user/$3"
`), 0o755))
	before := m.Home.ReadStatus().PID
	m.Fleet("service", "install")
	m.Fleet("service", "install")
	if status := m.Home.ReadStatus(); !status.Running || status.PID == before {
		t.Error("the service manager does not run the node")
	}
	m.Fleet("service", "uninstall")
	m.Fleet("service", "uninstall")
	calls, _ := os.ReadFile(filepath.Join(m.Dir, "calls"))
	testbin.Contains(t, string(calls), "--user daemon-reload", "--user enable fleet-", "--user disable --now fleet-")
	if left, _ := filepath.Glob(units); len(left) > 0 || m.Home.Running() {
		t.Errorf("uninstall left %v, or the node", left)
	}
}
