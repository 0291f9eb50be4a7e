package mesh_test

import (
	"crypto/ed25519"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestPairingMergesEveryFleet(t *testing.T) {
	t.Parallel()
	desk, laptop := nodetest.New(t, "desk"), nodetest.New(t, "laptop")
	for _, m := range []nodetest.Machine{desk, laptop} {
		m.Fleet("init", "shop")
		m.Fleet("init", "only-"+m.Name)
		m.Fleet("join", "--as", m.Name, "--fleet", "shop")
		write(m, "shop/context/both--plan.md", "the plan of "+m.Name)
	}
	for i := range 300 { // so that the first scan is still going when the code is used
		write(desk, "only-desk/context/desk--"+strconv.Itoa(i)+".md", strconv.Itoa(i))
	}
	write(laptop, "notes/diary.txt", "not a fleet")
	desk.Fleet("init", "notes")

	code := desk.Start().Fleet("invite")
	if len(strings.Fields(code)) != 1 {
		t.Fatalf("the code is not alone on standard output: %q", code)
	}
	testbin.Contains(t, laptop.Start().Fleet("pair", code[:50]+"\n", code[50:]), "paired with desk", "in sync: only-desk, only-laptop, shop\n")
	if len(files(laptop, "only-desk")) != len(files(desk, "only-desk")) || !has(laptop, "shop/agents/desk.yml") || !has(desk, "shop/agents/laptop.yml") || !has(desk, "only-laptop/PROTOCOL.md") {
		t.Error("pair returned before the fleets had arrived")
	}
	for _, m := range []nodetest.Machine{desk, laptop} {
		m.AwaitOutput("the plan of desk", "search", "plan of", "--fleet", "shop")
		m.AwaitOutput("the plan of laptop", "search", "plan of", "--fleet", "shop")
	}
	pinned, err := roster.Load(string(laptop.Home))
	key, keyErr := roster.SigningKey(string(desk.Home))
	laptop.Must(errors.Join(err, keyErr))
	if signer, _ := pinned.Signer(key.Public().(ed25519.PublicKey)); signer.Kind != roster.Owner || signer.Device != machines(desk)[0].Device {
		t.Errorf("the desk's key is pinned as %+v", signer)
	}

	laptop.Fleet("init", "later")
	write(laptop, "later/context/laptop--by-hand.md", "typed")
	desk.AwaitFile("later/context/laptop--by-hand.md", "typed")
	laptop.Refuses("exit status 1", "doctor")
	laptop.AwaitOutput("a directory of other files", "doctor")
	if has(desk, "notes/diary.txt") {
		t.Error("a directory that is no fleet was synced")
	}
}

func TestABadCodeGetsNothing(t *testing.T) {
	t.Parallel()
	desk, first, second := nodetest.Started(t, "desk"), nodetest.Started(t, "first"), nodetest.Started(t, "second")
	desk.Fleet("init", "shop")
	first.Refuses("not a pairing code", "pair", "hello")
	desk.Refuses("add --guest", "invite", "--fleet", "shop")
	desk.Refuses("lasts from", "invite", "--for", "0")

	text := desk.Fleet("invite")
	first.Refuses("damaged", "pair", text[:len(text)-9])
	desk.Refuses("this machine made that code", "pair", text)
	wrong, err := pairing.ParseCode(text)
	desk.Must(err)
	wrong.Secret = pairing.NewSecret()
	first.Refuses("wrong, used or expired", "pair", wrong.String())

	expired, _ := pairing.ParseCode(desk.Fleet("invite", "--for", "1ms"))
	testbin.Eventually(t, "the code expires", func() bool { return time.Now().After(expired.Expires) })
	second.Refuses("expired", "pair", expired.String())
	expired.Expires = time.Now().Add(time.Hour) // as if its clock were wrong
	second.Refuses("wrong, used or expired", "pair", expired.String())
	if names(desk) != "desk" || names(first) != "first" || has(first, "shop") || has(second, "shop") {
		t.Fatal("a bad code got something")
	}

	// The code outlives a restart, and of two that race for it, one wins.
	desk.Kill()
	desk.Start()
	racers := []nodetest.Machine{first, second}
	var racing sync.WaitGroup
	for _, m := range racers {
		racing.Go(func() { _, _ = m.Run("pair", text) })
	}
	racing.Wait()
	if has(second, "shop") {
		slices.Reverse(racers)
	}
	if names(desk) != "desk "+racers[0].Name || has(racers[1], "shop") {
		t.Fatalf("the desk knows %s", names(desk))
	}
	racers[0].Fleet("pair", text) // in case the answer was lost
	desk.Fleet("machines", "remove", racers[0].Name)
	racers[0].Refuses("wrong, used or expired", "pair", text)
}

func TestAnyMachineCanBeOff(t *testing.T) {
	t.Parallel()
	all := team(t, "a", "b", "c")
	a, b, c := all[0], all[1], all[2]
	handled := send(b, a, "handled before it went off")
	receive(a, handled)
	a.Must(a.Down())
	testbin.Contains(t, a.Fleet("who"), "[unreachable]")
	a.Refuses("exit status 1", "doctor")
	converse(b, c) // they never paired with each other

	b.AwaitOutput("[unreachable]", "who")
	waiting := send(b, a, "while it was off")
	b.Fleet("init", "new")
	b.Fleet("config", "set", "watch.every", "7s", "--everywhere")
	b.Refuses("particular to one machine", "config", "set", "sync.internet", "true", "--everywhere")
	testbin.Eventually(t, "b counts what a lacks", func() bool { return pending(b, 1) > 0 && !machines(b)[1].LastSeen.IsZero() })
	testbin.Contains(t, b.Fleet("sent", "--as", "b", "--fleet", "shop"), "a (sent): while it was off")
	c.AwaitOutput("7s", "config", "get", "watch.every")
	c.AwaitFile("new/PROTOCOL.md", "")
	c.AwaitOutput(waiting, "search", "while it was off", "--fleet", "shop")
	b.Kill() // so c must pass it all on

	watch := a.Command("watch", "--as", "a", "--fleet", "shop", "--once", "--timeout", "90")
	var woken strings.Builder
	watch.Stdout = &woken
	a.Must(watch.Start())
	a.Start()
	a.Must(watch.Wait())
	if !strings.Contains(woken.String(), waiting) || strings.Contains(woken.String(), handled) {
		t.Errorf("the watcher woke to %q", woken.String())
	}
	a.AwaitFile("new/PROTOCOL.md", "")
	a.AwaitOutput("7s", "config", "get", "watch.every")
	b.Start().AwaitOutput("a (synced): while it was off", "sent", "--as", "b", "--fleet", "shop")
	awaitSame(t, all...)
}

func TestRemovalHoldsEverywhere(t *testing.T) {
	t.Parallel()
	all := team(t, "a", "lost", "c")
	a, lost, c := all[0], all[1], all[2]
	a.Refuses(`did you mean`, "machines", "remove", "lots")
	c.Must(c.Down())
	a.Fleet("machines", "remove", "lost")
	c.Start()
	testbin.Eventually(t, "c hears of the removal", func() bool { return names(c) == "a c" })
	lost.AwaitOnline("a", false)
	lost.AwaitOnline("c", false)

	// Deleting the published rosters undoes nothing.
	testbin.Eventually(t, "they are deleted", func() bool { return os.RemoveAll(a.Home.Path("own")) == nil })
	write(a, "shop/context/a--secret.md", "after the removal")
	write(lost, "shop/context/lost--note.md", "after the removal")
	converse(a, c)
	if names(a) != "a c" || has(lost, "shop/context/a--secret.md") || has(a, "shop/context/lost--note.md") || has(c, "shop/context/lost--note.md") {
		t.Fatal("a removed machine still syncs")
	}
	c.Must(c.Invite(lost.Machine))
	a.AwaitOnline("lost", true)
	awaitSame(t, all...)
}
