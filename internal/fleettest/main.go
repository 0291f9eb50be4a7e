// Package fleettest runs the real Claude Code and Codex against a scripted
// model, on scratch machines that have the built fleet binaries.
//
//	m := fleettest.NewMachine(t, "laptop")
//	model := m.InstallClaude()
//	claude := m.ClaudeHeadless("say hello")
//	model.Next("say hello").Answer(fleettest.Shell("echo hello"))
//	model.Next().Expect("hello").Answer(fleettest.Say("done"))
//	claude.Wait()
//
// A package that uses it calls [Main] from its TestMain.
package fleettest

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

const isolatedMark = "FLEETTEST_ISOLATED"

// Main runs a package's tests in namespaces of their own, where the system has
// them: loopback is the only network, and no process outlives the run.
// Elsewhere a dead proxy in each machine's environment keeps the tools in.
func Main(m *testing.M) {
	if os.Getenv(isolatedMark) != "" || isolated("true").Run() != nil {
		os.Exit(m.Run())
	}
	// The binaries are built inside, where nothing can be downloaded.
	_ = exec.Command("go", "list", "-deps", "github.com/fleetfs/fleet/cmd/...").Run()
	tests := isolated(os.Args...)
	tests.Env = append(os.Environ(), isolatedMark+"=1")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	if err := tests.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// isolated keeps a shell as process 1, to reap orphans.
func isolated(command ...string) *exec.Cmd {
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	args = append(args, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit`, "sh")
	return exec.Command("unshare", append(args, command...)...)
}
