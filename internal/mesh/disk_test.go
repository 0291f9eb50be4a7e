package mesh_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/testbin"
)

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

func TestAnUnmountedRootDeletesNothing(t *testing.T) {
	t.Parallel()
	host := newNamespace(t)
	a, b := host.machine("a"), host.machine("b")
	disk, mountPoint := b.Dir+"/disk", b.Root
	host.run("mkdir " + disk + " " + mountPoint + "; mount --bind " + disk + " " + mountPoint)
	b.Root = disk
	a.Fleet("init", "shop")
	a.Must(a.Start().Invite(b.Start().Machine))
	join(a, b)
	before := files(a, "shop")

	host.run("umount --lazy " + mountPoint)
	b.AwaitOutput("missing or not mounted", "doctor")
	waiting := send(a, b, "while the disk was away")
	a.Fleet("init", "new")
	b.Must(b.Down())
	b.Start().AwaitOnline("a", true)
	if b.Fleet("up"); host.run("ls -A "+mountPoint) != "" {
		t.Error("the node wrote to the bare mount point")
	}

	host.run("mount --bind " + disk + " " + mountPoint)
	receive(b, waiting)
	b.AwaitFile("new/PROTOCOL.md", "")
	converse(a, b)
	if after := files(a, "shop"); slices.ContainsFunc(before, func(path string) bool { return !slices.Contains(after, path) }) {
		t.Errorf("before: %v\nafter: %v", before, after)
	}
}
