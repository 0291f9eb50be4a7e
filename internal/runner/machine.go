package runner

import (
	"runtime"
	"strconv"
	"sync"

	"github.com/shirou/gopsutil/v4/mem"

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
