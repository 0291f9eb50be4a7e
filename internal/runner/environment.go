package runner

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/conversation"
)

// environment is the node's, with the task's identity and its share of the machine.
func (s *site) environment(share int) []string {
	env, jobs := confine.ParseEnv(os.Environ()), strconv.Itoa(share)
	for name, value := range map[string]string{"GOFLAGS": "-p=" + jobs, "MAKEFLAGS": "-j" + jobs, "CARGO_BUILD_JOBS": jobs, "CMAKE_BUILD_PARALLEL_LEVEL": jobs} {
		if _, set := env[name]; !set && (name != "GOFLAGS" || !savedGoFlags(env)) {
			env[name] = value
		}
	}
	// The node may have been started from a git hook.
	for _, name := range strings.Fields("GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE") {
		delete(env, name)
	}
	env[conversation.SupervisedVariable], env["FLEET_AS"], env["FLEET_DIR"], env["TMPDIR"] = "1", s.name, s.ledger.Fleet.Dir(), s.temp()
	return env.List()
}

// savedGoFlags reports whether the user ran `go env -w GOFLAGS=...`, which the
// variable would override.
func savedGoFlags(env confine.Env) bool {
	path := env["GOENV"]
	if dir, err := os.UserConfigDir(); path == "" && err == nil {
		path = dir + "/go/env"
	}
	saved, _ := os.ReadFile(path)
	return bytes.Contains(append([]byte("\n"), saved...), []byte("\nGOFLAGS="))
}
