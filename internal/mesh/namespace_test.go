package mesh_test

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
)

// A namespace is a network and a set of mounts of its own. It lasts as long as
// the process that holds it, and nothing in it can reach the real network.
type namespace struct {
	t   *testing.T
	pid string
}

func newNamespace(t *testing.T) namespace {
	t.Helper()
	for _, program := range []string{"unshare", "nsenter", "ip", "ss", "nft", "mount"} {
		testbin.Need(t, program)
	}
	holder := exec.Command("unshare", "--net", "--mount", "sh", "-c", "ip link set lo up && echo ready && exec cat")
	input, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), holder.Wait() })
	if !bufio.NewScanner(output).Scan() {
		testbin.Missing(t, "the right to make network namespaces")
	}
	return namespace{t, strconv.Itoa(holder.Process.Pid)}
}

func (n namespace) enter() []string {
	return []string{"nsenter", "--target", n.pid, "--net", "--mount"}
}

func (n namespace) run(script string) string {
	n.t.Helper()
	words := slices.Concat(n.enter(), []string{"sh", "-ec", script})
	output, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	if err != nil {
		n.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (n namespace) machine(name string) nodetest.Machine {
	m := nodetest.New(n.t, name)
	m.Wrap = n.enter()
	return m
}

// newLAN returns a switch, and hosts on it at 10.0.0.1 and up. A host's cable
// is port1 and up at the switch, and eth0 at the host.
func newLAN(t *testing.T, size int) (hub namespace, hosts []namespace) {
	t.Helper()
	hub = newNamespace(t)
	hub.run("ip link add hub type bridge; ip link set hub up")
	for i := range size {
		host, number := newNamespace(t), strconv.Itoa(i+1)
		hub.run("ip link add port" + number + " type veth peer name eth0 netns " + host.pid + "; ip link set port" + number + " master hub up")
		host.run("ip addr add 10.0.0." + number + "/24 brd + dev eth0; ip link set eth0 up")
		hosts = append(hosts, host)
	}
	return hub, hosts
}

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
	expectText(t, a.Fleet("sent", "--as", "a"), "c (sent): across")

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
	expectText(t, c.Fleet("inbox", "--as", "c"), "no unread messages")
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
	expectText(t, host.run("nft list ruleset"), "packets 0 ")

	a.Fleet("up", "--listen", "0.0.0.0:22701")
	b.Fleet("pair", a.Fleet("invite"))
	expectText(t, outside(), ":22701")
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

func TestAFullDiskNeedsNoRepair(t *testing.T) {
	t.Parallel()
	host := newNamespace(t)
	a, b := host.machine("a"), host.machine("b")
	host.run("mount -t tmpfs -o size=32m none " + b.Dir)
	a.Fleet("init", "shop")
	a.Must(a.Start().Invite(b.Start().Machine))
	// From outside, the small disk is seen through the namespace's holder.
	b.Root = "/proc/" + host.pid + "/root" + b.Root
	join(a, b)
	converse(a, b)

	host.run("cat /dev/zero >" + b.Dir + "/filler || true")
	var ids []string
	testbin.Eventually(t, "the index cannot be written", func() bool {
		ids = append(ids, send(a, b, "while the disk was full"))
		report, _ := b.Run("doctor")
		return strings.Contains(report, "sync engine") && strings.Contains(report, "no space left")
	})
	b.Must(os.Remove("/proc/" + host.pid + "/root" + b.Dir + "/filler"))
	for _, id := range ids {
		receive(b, id)
	}
	converse(a, b)
	awaitSame(t, a, b)
	b.AwaitOutput("no problems found", "doctor")
}
