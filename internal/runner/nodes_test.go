package runner_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func twoHosts(t *testing.T, settings ...string) (a, b host) {
	a, b = newHost(t, "a", settings...), newHost(t, "b", settings...)
	a.Must(a.Invite(b.Machine.Machine))
	a.AwaitOnline("b", true)
	b.AwaitOnline("a", true)
	for _, h := range []host{a, b} {
		testbin.Eventually(t, "both offers are there", func() bool { return strings.Count(h.Fleet("machines"), " slots free") == 2 })
	}
	return a, b
}

func TestAcrossTwoNodes(t *testing.T) {
	t.Parallel()
	a, b := twoHosts(t, "agents.max", "2")
	a.busy("here", "")
	g := a.busy("there", "@say far away")
	if a.task("here").Machine != "a" || a.task("there").Machine != "b" {
		t.Fatalf("the second goes where there is more room:\n%s", a.Fleet("tasks"))
	}
	g.Open()
	a.awaitLog("there", "agent: far away")
	a.await("there", state.Done)
	a.spawn("asker", "@ask permission deploy", "--on", "b")
	a.await("asker", state.Waiting)
	a.Fleet("answer", a.needs("asker")[0].ID, "allow")
	a.await("asker", state.Done)

	// While b is away, what is asked of it waits, and can be taken back or expire.
	a.busy("cut", "", "--on", "b")
	b.Must(b.Down())
	a.AwaitOnline("b", false)
	a.Says(a.Fleet("tasks"), "cut", "running", "b is offline")
	kept, withdrawn := a.steer("there", "@say kept"), a.steer("there", "@say withdrawn")
	a.Says(a.Fleet("steer", "withdraw", withdrawn), "queued: waits for b until")
	a.Fleet("config", "set", "steer.expiry", "1ms")
	expired := a.steer("there", "@say expired")
	a.spawn("patient", "hello", "--on", "b")
	for _, h := range []host{a, b} {
		h.spawn("twin", "from "+h.Name+"\n"+standin.NewLatch(h.t).Tool(), "--on", h.Name)
	}

	standin.Start(b.Machine)
	a.receipt("there", kept, state.Acknowledged)
	a.receipt("there", expired, state.Expired)
	a.await("patient", state.Done)
	a.await("cut", state.Done)
	a.until("has settled the withdrawal", "there", (*state.Task).AtRest)
	b.Counts(b.log("there"), "agent: expired", 0)
	// The two records may reach b in either order, and the receipt says what happened.
	if wasWithdrawn, wasSaid := a.Ledger("shop").Task("there").Request(withdrawn).Receipt().State == state.Withdrawn, bytes.Contains([]byte(b.log("there")), []byte("agent: withdrawn")); wasWithdrawn == wasSaid {
		t.Fatalf("withdrawn: %v, and delivered: %v", wasWithdrawn, wasSaid)
	}
	for _, h := range []host{a, b} {
		testbin.Eventually(t, "one twin gives way", func() bool {
			twins := slices.DeleteFunc(nodetest.Get[[]ops.Task](h, "tasks"), func(t ops.Task) bool { return t.Name != "twin" })
			return len(twins) == 2 && twins[0].State == state.Running && twins[1].State == state.Failed
		})
	}
}

// A genuine spawn follows the forgeries, so the node has had its chance.
func TestAForgedRecordStartsNothing(t *testing.T) {
	t.Parallel()
	h := newHost(t, "a")
	h.Fleet("init", "bridge")
	h.Env = append(h.Env, "FLEET_DIR="+h.Path("shop"))
	guest, removed := nodetest.Started(t, "guest"), nodetest.Started(t, "removed")
	guest.Fleet("pair", h.Fleet("invite", "--guest", "--fleet", "bridge", "--dir", h.Path("bridge")))
	h.Must(h.Invite(removed.Machine))
	h.Fleet("machines", "remove", "removed")
	h.Refuses("shared with the guest", "spawn", "x", "--repo", "shop", "--prompt", "x", "--dir", h.Path("bridge"))

	forge := func(name, topic string, signer nodetest.Machine, change func([]byte) []byte) {
		dir := filepath.Join(t.TempDir(), topic)
		h.Must(os.MkdirAll(filepath.Join(dir, "agents"), 0o700))
		fleet, err := fleetfs.Open(dir)
		h.Must(err)
		defer fleet.Close()
		l, err := ledger.Open(fleet, string(signer.Home))
		h.Must(err)
		job := state.Job{Repo: "shop", Prompt: "harmless", Kind: state.Read, Profile: state.Profile{Tool: "stand-in"}}
		entry, err := l.Write(ledger.Draft{Subject: state.TaskSubject(name), By: state.Person, Payload: state.Spawn{Host: h.Home.ReadStatus().Machines[0].Device, Job: job}})
		h.Must(err)
		data, err := os.ReadFile(fleet.Path("records/signed/" + entry.FileName()))
		h.Must(err)
		h.Must(h.Ledger("shop").Fleet.WriteFile("records/signed/"+entry.FileName(), change(data)))
	}
	same := func(data []byte) []byte { return data }
	forge("unsigned", "shop", h.Machine, func(data []byte) []byte { return bytes.Split(data, []byte("signer:"))[0] })
	forge("altered", "shop", h.Machine, func(data []byte) []byte { return bytes.Replace(data, []byte("harmless"), []byte("harmful"), 1) })
	forge("replayed", "other", h.Machine, same)
	forge("by-guest", "shop", guest, same)
	forge("by-removed", "shop", removed, same)
	forge("genuine", "shop", h.Machine, same)

	h.await("genuine", state.Done)
	if started, _ := filepath.Glob(h.Home.Path("tasks", "shop", "*")); len(started) != 1 || len(nodetest.Get[[]ops.Task](h, "tasks")) != 1 {
		t.Fatalf("started: %q", started)
	}
	warnings, _ := h.Command("tasks").CombinedOutput()
	h.Counts(string(warnings), "5 files are ignored", 1)
}

func TestATaskOfARemovedMachine(t *testing.T) {
	t.Parallel()
	a, b := twoHosts(t, "agents.max", "1")
	a.busy("stranded", "", "--on", "b")
	g := a.busy("first", "", "--on", "a")
	b.spawn("queued", "hello", "--on", "a")
	a.await("queued", state.Queued)
	a.Fleet("machines", "remove", "b")
	g.Open()
	a.Says(a.await("queued", state.Failed).Reason, "has been removed")
	a.AwaitOutput("b was removed", "tasks")
	a.Refuses("was removed", "steer", "stranded", "hello")
	a.spawn("stranded", "again", "--on", "a")
	a.await("stranded", state.Done)
}
