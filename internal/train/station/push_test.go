package station_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestWorkLandsThoughItsFirstPushFailed(t *testing.T) {
	r := withStandIns(t, unreviewed)
	r.Fleet("config", "set", "agents.retry", "10ms")
	refusal := filepath.Join(r.remote.Dir, "hooks", "pre-receive")
	r.Must(os.MkdirAll(filepath.Dir(refusal), 0o700))
	r.Must(os.WriteFile(refusal, []byte("#!/bin/sh\nexit 1\n"), 0o700))
	r.spawn("api", commit("a", "FIRST-LINE"))
	r.await("fleet/api", state.Rejected, "")
	r.AwaitOutput("not pushed yet", "tasks")

	r.Kill()
	r.Must(os.Remove(refusal))
	standin.Start(r.Machine)
	r.await("fleet/api", state.Landed, "")
	testbin.Contains(t, r.Fleet("tasks"), "done", "!not pushed")
}
