package mesh_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAGuestGetsOneBridgeAndNoMore(t *testing.T) {
	t.Parallel()
	ours, theirs := nodetest.Paired(t, "private", "host", "laptop"), nodetest.Paired(t, "private", "guest", "friend")
	host, laptop, guest, friend := ours[0], ours[1], theirs[0], theirs[1]
	host.Fleet("join", "--as", "orch", "--orchestrator")
	guest.Fleet("join", "--as", "theirs")
	host.Refuses("has an orchestrator", "invite", "--guest")
	host.Fleet("init", "shop")
	text := host.Fleet("invite", "--guest", "--fleet", "shop")

	for _, fleet := range []string{"", "other"} { // a code that was edited to ask for more
		edited, err := pairing.ParseCode(text)
		host.Must(err)
		edited.Fleet = fleet
		guest.Refuses("wrong, used or expired", "pair", edited.String())
	}
	laptop.Refuses("one of your own machines", "pair", text)
	testbin.Contains(t, guest.Fleet("pair", text), "as a guest; in sync: shop\n")
	for _, m := range []nodetest.Machine{laptop, friend} { // the bridge reaches each person's other machines
		m.AwaitFile("shop/PROTOCOL.md", "")
	}
	join(host, laptop, guest, friend)

	// The guest's signed roster names its friend as an owner. It offers that everywhere it can write.
	rosters, _ := filepath.Glob(guest.Home.Path("own", "machines", "*.roster"))
	for _, file := range rosters {
		signed, err := os.ReadFile(file)
		guest.Must(err)
		for _, dir := range []string{"shop/machines/", "shop/own/machines/"} {
			write(guest, dir+filepath.Base(file), string(signed))
		}
	}
	guest.Fleet("init", "more-of-theirs")
	host.Fleet("init", "more-of-ours")
	converse(laptop, friend)
	laptop.AwaitOutput("via host", "machines")
	testbin.Contains(t, host.Fleet("machines"), "guest: shop")
	if got := names(host) + ", " + names(guest); got != "guest host laptop, friend guest host" {
		t.Errorf("the two sides know %s", got)
	}
	if has(guest, "private/agents/orch.yml") || has(host, "private/agents/theirs.yml") || has(guest, "more-of-ours") || has(host, "more-of-theirs") {
		t.Error("another fleet crossed the bridge")
	}
	if log, _ := os.ReadFile(guest.Home.LogFile()); strings.Contains(string(log), "more-of-ours") {
		t.Error("the guest was told of another fleet")
	}

	laptop.Fleet("machines", "remove", "guest")
	guest.AwaitOnline("host", false)
	testbin.Eventually(t, "the host drops the guest", func() bool { return names(host) == "host laptop" })
}

func TestAGuestsCodeCannotClaimAFleetOfTheSameName(t *testing.T) {
	t.Parallel()
	host, guest := nodetest.Started(t, "host"), nodetest.Started(t, "guest")
	for _, m := range []nodetest.Machine{host, guest} {
		m.Fleet("init", "shop")
		m.Fleet("join", "--as", m.Name)
	}
	code := host.Fleet("invite", "--guest")
	if guest.Refuses("--merge shop", "pair", code); names(host) != "host" {
		t.Fatal("the refused pairing reached the host")
	}
	guest.Fleet("pair", code, "--merge", "shop")
	converse(host, guest)
	testbin.Contains(t, host.MustPipe("", "init", "shop"), "shared with the guest guest")
	guest.Refuses("a bridge has no orchestrator", "join", "--as", "guest", "--orchestrator")
	write(guest, "shop/agents/typed.yml", "orchestrator: true\n")
	host.AwaitOutput("delete the orchestrator line", "doctor")
}

func TestAGuestsCodeLapsesWhenItsFleetStopsBeingABridge(t *testing.T) {
	t.Parallel()
	host, guest := nodetest.Started(t, "host"), nodetest.Started(t, "guest")
	host.Fleet("init", "shop")
	code := host.Fleet("invite", "--guest")
	host.MustPipe("A private plan", "secret", "set", "PLAN")
	if guest.Refuses("private use", "pair", code); names(host) != "host" || has(guest, "shop") {
		t.Fatal("the guest got a fleet that holds signed records")
	}
}
