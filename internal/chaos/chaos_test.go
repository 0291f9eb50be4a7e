package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/chaos/stage"
	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestTheShortRunKeepsEveryPromiseAndTheCheckerCanFail(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		testbin.Missing(t, "Linux on amd64")
	}
	probe := exec.Command("true")
	if stage.Enclose(probe); probe.Run() != nil || confine.Check() != nil {
		testbin.Missing(t, "namespaces and bubblewrap")
	}
	testbin.Need(t, "setsid")

	// It is built apart, as every agent is a copy of it and the race detector would slow them all.
	program := filepath.Join(t.TempDir(), "chaos")
	run := func(name string, args ...string) string {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = testbin.Module(), append(os.Environ(), "CGO_ENABLED=0")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "./internal/chaos")
	report := run(program, "-plan", "short", "-seed", "1", "-sabotage")
	t.Log(report)
	for _, fault := range faults {
		require.Contains(t, report, "  "+fault.name+"\n")
	}
	for _, work := range []string{"copies delivered", "steers that ended as acknowledged", "gated commands run", "changes landed"} {
		require.Contains(t, report, "  "+work+"\n")
	}
}

func TestTheSoakTellsALeakFromNoise(t *testing.T) {
	var steady, leaking series
	for i := range 720 {
		level := min(30, 10+float64(i)/5) + float64(i%7) // it warms up, and then wavers
		if i%50 == 0 {
			level *= 3
		}
		steady, leaking = append(steady, level), append(leaking, level+float64(i)/40)
	}
	for _, g := range gauges {
		require.True(t, g.flat(steady), g.name)
		require.False(t, g.flat(leaking), g.name)
	}
}
