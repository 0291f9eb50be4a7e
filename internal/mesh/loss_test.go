package mesh_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestALostCopyDeletesNothingElsewhere(t *testing.T) {
	t.Parallel()
	reinit := func(m nodetest.Machine) { m.Fleet("init", "shop") }
	emptyTheFleet := func(m nodetest.Machine) {
		visible, _ := filepath.Glob(m.Path("shop/[^.]*"))
		for _, path := range slices.Backward(visible) {
			m.Must(os.RemoveAll(path))
		}
	}
	for name, lose := range map[string]func(t *testing.T, m nodetest.Machine){
		"the root is moved away": func(t *testing.T, m nodetest.Machine) {
			m.Must(os.Rename(m.Root, m.Root+".away"))
			m.AwaitOutput("missing or not mounted", "doctor")
			m.Must(m.Down())
			if m.Start(); has(m, ".") {
				t.Error("the node made a root where one is missing")
			}
			m.Must(os.Rename(m.Root+".away", m.Root))
		},
		"a fleet is made on the bare mount point": func(t *testing.T, m nodetest.Machine) {
			m.Must(os.Rename(m.Root, m.Root+".away"))
			reinit(m)
			m.AwaitFile("shop/context/keeper--7.md", "7")
			testbin.Eventually(t, "the new copy is whole", func() bool { return pending(m, 0) == 0 })
			m.Must(errors.Join(os.Rename(m.Root, m.Root+".hidden"), os.Remove(m.Root+".away/shop/context/keeper--7.md"), os.Rename(m.Root+".away", m.Root)))
		},
		"the fleet is deleted": func(t *testing.T, m nodetest.Machine) {
			testbin.Eventually(t, "it is gone", func() bool { return os.RemoveAll(m.Path("shop")) == nil })
			m.AwaitOutput("gone from this machine", "doctor")
			reinit(m)
		},
		"the fleet is emptied and made again": func(_ *testing.T, m nodetest.Machine) {
			emptyTheFleet(m)
			reinit(m)
		},
		"the same while the node is down": func(_ *testing.T, m nodetest.Machine) {
			m.Must(m.Down())
			emptyTheFleet(m)
			reinit(m)
			m.Start()
		},
		"the index is deleted under the node": func(t *testing.T, m nodetest.Machine) {
			testbin.Eventually(t, "it is gone", func() bool { return os.RemoveAll(m.Home.Path("index")) == nil })
			testbin.Eventually(t, "there is a new one", func() bool {
				m.Fleet("up")
				_, err := os.Stat(m.Home.Path("index", "CURRENT"))
				return err == nil
			})
		},
		"the index is deleted": func(_ *testing.T, m nodetest.Machine) {
			m.Kill()
			m.Must(errors.Join(os.RemoveAll(m.Home.Path("index")), os.Remove(m.Path("shop/context/keeper--7.md"))))
			m.Start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := team(t, "keeper", "loser")
			keeper, loser := all[0], all[1]
			for i := range 20 {
				write(keeper, "shop/context/keeper--"+strconv.Itoa(i)+".md", strconv.Itoa(i))
			}
			awaitSame(t, all...)
			before := files(keeper, "shop")
			lose(t, loser)
			testbin.Eventually(t, "the copy is whole again", func() bool { return slices.Equal(files(loser, "shop"), before) })

			// A deletion that is meant goes after any that was not.
			converse(keeper, loser)
			loser.Must(os.Remove(loser.Path("shop/context/keeper--0.md")))
			keeper.AwaitOutput("keeper--0.md", "restore")
			for _, path := range before {
				if !has(keeper, "shop/"+path) && path != "context/keeper--0.md" {
					t.Errorf("%s was deleted", path)
				}
			}
			testbin.Eventually(t, "nothing is left to sync", func() bool { return pending(keeper, 1)+pending(loser, 1) == 0 })
		})
	}
}

func TestWhatAPeerDestroysCanBeGotBack(t *testing.T) {
	t.Parallel()
	all := team(t, "a", "b")
	a, b := all[0], all[1]
	const plan, notes = "context/a--plan.md", "context/a--notes.md"
	for _, text := range []string{"first", "second", "third"} {
		a.Fleet("context", "put", "plan", "--as", "a", "--body", text)
		b.AwaitFile("shop/"+plan, text)
	}
	write(a, "shop/"+notes, "notes")
	b.AwaitFile("shop/"+notes, "notes")
	b.Must(os.Remove(b.Path("shop/" + notes)))
	a.AwaitOutput(notes, "restore")
	const ended = "agents/audit.yml"
	write(b, "shop/"+ended, "name: audit\nstatus: offline\nwake: node\n")
	a.AwaitFile("shop/"+ended, "wake: node")
	b.Must(os.Remove(b.Path("shop/" + ended)))
	a.AwaitOutput(ended, "restore")
	testbin.Eventually(t, "the card is gone", func() bool { return !has(a, "shop/"+ended) })
	testbin.Contains(t, a.Fleet("restore", ".", "--since", "1h"), "restored "+notes)
	if has(a, "shop/"+ended) {
		t.Error("a closed task came back")
	}
	b.AwaitFile("shop/"+notes, "notes")

	b.Refuses("--version picks", "restore", plan, "--version", "3")
	b.Refuses("not in the fleet", "restore", "../other")
	b.Refuses("no earlier version", "restore", "PROTOCOL.md")
	b.Fleet("restore", b.Path("shop/"+plan), "--version", "2")
	a.AwaitFile("shop/"+plan, "first")
}

func TestKillsAndStormsLoseNothing(t *testing.T) {
	t.Parallel()
	a, b := nodetest.Started(t, "a"), nodetest.Started(t, "b")
	a.Fleet("init", "shop")
	b.Fleet("init", "shop")
	wire, err := scratch.Connect(a.Machine, b.Machine, "shop", 0)
	a.Must(err)
	defer wire.Close()
	join(a, b)

	const rounds, each = 12, 6
	for round := range rounds {
		for range each {
			send(a, b, "there")
			send(b, a, "back")
			if round%3 == 0 {
				wire.Break()
			}
		}
		for _, m := range []nodetest.Machine{a, b} {
			m.Fleet("inbox", "--as", m.Name)
			m.Fleet("done", "--as", m.Name, "--all")
		}
		if victim := []nodetest.Machine{a, b}[round%2]; round%3 != 0 {
			victim.Kill()
			victim.Start()
		}
	}
	for _, m := range []nodetest.Machine{a, b} {
		testbin.Eventually(t, "every message is handled, once", func() bool {
			m.Fleet("inbox", "--as", m.Name)
			m.Fleet("done", "--as", m.Name, "--all")
			return countHandled(m) == rounds*each
		})
	}
	converse(a, b)
	for _, m := range []nodetest.Machine{a, b} {
		testbin.Contains(t, m.Fleet("inbox", "--as", m.Name), "no unread messages")
		m.AwaitOutput("no problems found", "doctor")
		testbin.Eventually(t, "nothing is left to sync", func() bool { return pending(m, 0)+pending(m, 1) == 0 })
	}
}

// countHandled includes the mail that has been packed.
func countHandled(m nodetest.Machine) int {
	fleet, err := fleetfs.Open(m.Path("shop"))
	m.Must(err)
	defer fleet.Close()
	history := fleet.History()
	defer history.Close()
	return len(history.Search(func(mail fleetfs.Mail) bool { return mail.Owner == m.Name && mail.Handled }))
}
