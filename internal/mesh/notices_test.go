package mesh_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestARestoredBackupIsMerged(t *testing.T) {
	t.Parallel()
	for name, script := range map[string][2]string{
		"moved into place":     {"cp -Rp fleet backup", "rm -rf fleet; mv backup fleet"},
		"copied without times": {"cp -R fleet backup", "rm -rf fleet/shop/context/* ; cp -R backup/. fleet"},
		"under the node":       {"cp -Rp fleet backup", "mv fleet newer; mv backup fleet"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := team(t, "keeper", "restorer")
			keeper, restorer := all[0], all[1]
			shell := func(script string, stopped bool) {
				if stopped {
					restorer.Must(restorer.Down())
				}
				restorer.Must(exec.Command(testbin.Need(t, "sh"), "-ec", `cd "$0"; `+script, restorer.Dir).Run())
				restorer.Start()
			}
			shell(script[0], true)
			write(keeper, "shop/context/keeper--newer.md", "newer")
			restorer.AwaitFile("shop/context/keeper--newer.md", "newer")
			testbin.Eventually(t, "it is indexed", func() bool { return pending(restorer, 0) == 0 })
			shell(script[1], name != "under the node")
			restorer.AwaitFile("shop/context/keeper--newer.md", "newer")
			if converse(keeper, restorer); !has(keeper, "shop/context/keeper--newer.md") {
				t.Error("the newer file was deleted")
			}
		})
	}
}

func TestNamesThatClashOrDiffer(t *testing.T) {
	t.Parallel()
	a, b := nodetest.New(t, "a"), nodetest.New(t, "b")
	for _, m := range []nodetest.Machine{a, b} {
		m.Fleet("init", "shop")
		m.Fleet("join", "--as", "api")
	}
	b.Env = append(b.Env, "FLEET_MACHINE=a")
	testbin.Contains(t, b.Start().MustPipe("", "pair", a.Start().Fleet("invite")), "both machines had an agent api in shop", "another machine is called a too")

	// An agent is tracked whatever its card calls its machine.
	b.Env = append(b.Env, "FLEET_MACHINE=alias")
	join(a, b)
	send(a, b, "tracked")
	a.AwaitOutput("b (synced)", "sent", "--as", "a")
	b.Must(b.Down())
	a.AwaitOutput("[unreachable]", "who")
	testbin.Contains(t, b.MustPipe("", "send", "--as", "b", "--to", "a", "--subject", "held", "--body", "text"), "node is not running")

	a.Fleet("machines", "remove", machines(a)[1].Device)
	a.AwaitOutput("[removed]", "who")
	b.Start().AwaitOutput("refuses this machine", "doctor")
	testbin.Contains(t, b.Fleet("machines"), "refused")
}

func TestWhatIsNotSyncedIsSaid(t *testing.T) {
	t.Parallel()
	all := team(t, "a", "b")
	a, b := all[0], all[1]
	outside := filepath.Join(a.Dir, "outside")
	a.Fleet("init", outside)
	a.AwaitOutput("outside the node's root", "doctor", "--dir", outside)

	const conflict = "shop/context/a--plan.sync-conflict-20270101-000000-AAAAAAA.md"
	write(a, conflict, "text")
	b.AwaitFile(conflict, "text")
	a.Must(os.Remove(a.Path(conflict)))
	b.AwaitOutput("sync-conflict", "restore")
	testbin.Contains(t, b.Fleet("restore", "."), "no file is missing")

	b.Must(os.Rename(b.Root, b.Root+".away"))
	testbin.Contains(t, b.Fleet("up"), "syncing no fleet")
	if left := machines(b)[0].Pending; left != nil {
		t.Errorf("with no root, it claims to lack %+v", left)
	}
	a.AwaitOutput("unknown", "machines")
}
