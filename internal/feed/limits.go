package feed

import (
	"runtime"
	"time"

	"github.com/fleetfs/fleet/internal/watchcost"
)

// limits keep a feed from taking what other programs need.
type limits struct {
	// budget is what the watches may cost together, and cost is that of one.
	budget int
	cost   func(path string) int
	// rescan is how often every spot is looked at, and poll how often those with no watch are.
	rescan, poll time.Duration
}

func systemLimits() limits {
	// Half of the smallest usual max_user_watches, which all of a user's programs share.
	l := limits{budget: 4096, cost: func(string) int { return 1 }, rescan: 10 * time.Second, poll: time.Second}
	switch runtime.GOOS {
	case "linux":
	case "windows": // each watch has a buffer of 64 KB
		l.budget = 1024
	default: // of 10,240 for a process
		l.cost = watchcost.Descriptors
	}
	return l
}
