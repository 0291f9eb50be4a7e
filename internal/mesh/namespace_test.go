package mesh_test

import (
	"bufio"
	"os/exec"
	"slices"
	"strconv"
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
