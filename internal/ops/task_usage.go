package ops

import (
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// A Usage is one limit window of one tool on one machine.
type Usage struct {
	Machine string `json:"machine"`
	state.Limit
}

// Usage lists what the tools have said of their limits. A tool that has said
// nothing has one row, with no window.
func (s *Session) Usage() (rows []Usage, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	hosts, err := tasks.Hosts(l)
	for _, host := range hosts {
		for _, tool := range host.Tools {
			limits := slices.DeleteFunc(slices.Clone(host.Limits), func(limit state.Limit) bool { return limit.Tool != tool.Name })
			if len(limits) == 0 {
				limits = []state.Limit{{Tool: tool.Name}}
			}
			for _, limit := range limits {
				if limit.Resets != "" && limit.Resets.Time().Before(time.Now()) { // a new window has begun
					limit.UsedPercent, limit.Reached, limit.Resets = nil, false, ""
				}
				rows = append(rows, Usage{host.Name, limit})
			}
		}
	}
	return orEmpty(rows), err
}
