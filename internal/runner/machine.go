package runner

import (
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/home"
)

func cores() int { return runtime.NumCPU() }

var totalMemory = sync.OnceValue(func() uint64 {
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
	return defaultAgents(cores(), totalMemory())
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
