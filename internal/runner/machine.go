package runner

import (
	"bytes"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
)

func cores() int { return runtime.NumCPU() }

var memory = sync.OnceValue(func() uint64 {
	stat, err := mem.VirtualMemory()
	if err != nil {
		return 0
	}
	return stat.Total
})

func maxAgents(settings home.Settings) int {
	if set, err := strconv.Atoi(settings.Get(home.MaxAgents)); err == nil {
		return set
	}
	return defaultAgents(cores(), memory())
}

// defaultAgents allows two agents to a core, as they mostly wait on a model, and
// 2 GiB to each, for its tool and its builds.
func defaultAgents(cores int, memory uint64) int { return max(1, min(2*cores, int(memory>>31))) }

// shareOfCores leaves room for at least one more agent.
func shareOfCores(slots, busy int) int { return max(1, cores()/max(1, min(slots, max(2, busy)))) }

// A sandbox remembers whether this machine can confine, as finding out starts a
// process.
type sandbox struct {
	mu      sync.Mutex
	checked time.Time
	err     error
}

func (s *sandbox) check(afresh bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if afresh || s.checked.IsZero() || s.err != nil && time.Since(s.checked) > time.Minute {
		s.checked, s.err = time.Now(), confine.Check()
	}
	return s.err
}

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
