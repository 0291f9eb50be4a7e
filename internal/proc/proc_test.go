//go:build linux || darwin

package proc_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/fleetfs/fleet/internal/proc"
)

func TestAnIDNamesOneProcess(t *testing.T) {
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	id := proc.Find(child.Process.Pid)
	earlier, sandboxed := id, id
	earlier.Started--
	sandboxed.Space = "another"
	described, _ := proc.Inspect(id.PID)
	if !id.Running() || id.Gone() || described.Parent != os.Getpid() {
		t.Errorf("a running child: %+v", described)
	}
	if earlier.Running() || !earlier.Gone() {
		t.Error("a process that once had the same number is not gone")
	}
	_, _ = child.Process.Kill(), child.Wait()
	if id.Running() || !id.Gone() {
		t.Error("a killed child is not gone")
	}
	for _, unknown := range []proc.ID{sandboxed, {}} {
		if unknown.Running() || unknown.Gone() {
			t.Errorf("nothing can be known of %+v", unknown)
		}
	}
}

func TestAQuotedPathIsOneWord(t *testing.T) {
	for _, path := range []string{"/usr/bin/fleet", "/it's a/$(id)/`id`/é*\n;~"} {
		if got, err := proc.Shell(t.Context(), "printf %s "+proc.QuotePath(path)).Output(); string(got) != path {
			t.Errorf("%q came out as %q (%v)", path, got, err)
		}
	}
}
