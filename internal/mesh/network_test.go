package mesh_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAPartitionAndItsHealing(t *testing.T) {
	t.Parallel()
	hub, hosts := newLAN(t, 3)
	a, b, c := hosts[0].machine("a"), hosts[1].machine("b"), hosts[2].machine("c")
	a.Fleet("init", "shop")
	b.Fleet("pair", a.Fleet("invite")) // the whole of the set-up, on default settings
	c.Fleet("pair", b.Fleet("invite"))
	join(a, b, c)
	a.AwaitOnline("c", true)
	handled := send(a, c, "handled while apart")
	c.AwaitOutput(handled, "inbox", "--as", "c")

	hub.run("ip link set port3 nomaster") // packets vanish, and no one is told
	c.Fleet("done", "--as", "c", handled)
	toC, toA := send(a, c, "across the partition"), send(c, a, "across the partition")
	converse(a, b)
	a.AwaitOutput("[unreachable]", "who")
	c.AwaitOnline("a", false)
	c.AwaitOnline("b", false)
	if who := a.Fleet("who"); strings.Count(who, "unreachable") != 1 {
		t.Errorf("only c is unreachable:\n%s", who)
	}
	testbin.Contains(t, a.Fleet("sent", "--as", "a"), "c (sent): across")

	// Half healed: c reaches b, and b reaches a.
	hosts[2].run("ip route add blackhole 10.0.0.1; ip -6 addr flush dev eth0")
	hub.run("ip link set port3 master hub")
	receive(c, toC)
	receive(a, toA)
	a.AwaitOutput("via b", "machines")
	if who := a.Fleet("who"); strings.Contains(who, "unreachable") {
		t.Errorf("mail gets through, yet:\n%s", who)
	}

	hosts[2].run("ip route del blackhole 10.0.0.1")
	a.AwaitOnline("c", true)
	awaitSame(t, a, b, c)
	testbin.Contains(t, c.Fleet("inbox", "--as", "c"), "no unread messages")
}

func TestALoneNodeIsSilent(t *testing.T) {
	t.Parallel()
	_, hosts := newLAN(t, 2)
	host := hosts[0]
	host.run(`nft 'add table inet t; add chain inet t out { type filter hook output priority 0; }; add rule inet t out oifname != lo meta l4proto { tcp, udp } counter'`)
	outside := func() (sockets string) {
		for line := range strings.Lines(host.run("ss -Htuan state listening state closed")) {
			if !strings.Contains(line, " 127.0.0.1:") {
				sockets += line
			}
		}
		return sockets
	}
	a, b := host.machine("a"), hosts[1].machine("b")
	a.Fleet("init", "shop")
	for _, up := range [][]string{{"up"}, {"up", "--listen", "0.0.0.0:22701"}, {"up", "--listen", "127.0.0.1:22701"}} {
		a.Fleet(up...)
		if up[len(up)-1] == "127.0.0.1:22701" {
			a.Fleet("invite", "--for", "1ms") // even with an invitation
		}
		if sockets := outside(); sockets != "" {
			t.Fatalf("after fleet %v, it listens on:\n%s", up, sockets)
		}
		a.Must(a.Down())
	}
	testbin.Contains(t, host.run("nft list ruleset"), "packets 0 ")

	a.Fleet("up", "--listen", "0.0.0.0:22701")
	b.Fleet("pair", a.Fleet("invite"))
	testbin.Contains(t, outside(), ":22701")
	a.Fleet("machines", "remove", "b")
	testbin.Eventually(t, "it is silent again", func() bool { return outside() == "" })
}

func TestMachinesFindEachOtherAtNewAddresses(t *testing.T) {
	t.Parallel()
	_, hosts := newLAN(t, 2)
	a, b := hosts[0].machine("a"), hosts[1].machine("b")
	a.Fleet("init", "shop")
	b.Fleet("pair", a.Fleet("invite"))
	join(a, b)
	for i, m := range []nodetest.Machine{a, b} {
		m.Must(m.Down())
		hosts[i].run("ip -4 addr flush dev eth0; ip addr add 10.9.9." + strconv.Itoa(i+1) + "/24 brd + dev eth0")
	}
	a.Fleet("up")
	b.Fleet("up")
	converse(a, b)
}
