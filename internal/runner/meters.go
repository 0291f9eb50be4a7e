package runner

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// meters returns what the running tasks have used since their last record.
func (r *Runner) meters(l *ledger.Ledger) map[string]state.Meter {
	meters := map[string]state.Meter{}
	for _, a := range r.everyActor() {
		if now := a.snapshot(); a.ledger == l && now.live.process != off && now.live.meter != now.task.Meter {
			meters[a.id] = now.live.meter
		}
	}
	return meters
}

// noteLimit keeps the latest word on each window. One with no name is a refusal
// that named none.
func (s *advertiser) noteLimit(tool string, limit harness.Limit) {
	noted := state.Limit{Tool: tool, Window: cmp.Or(limit.Window, "unknown"), Reached: limit.Used >= 1, Seen: protocol.At(time.Now())}
	if limit.Used >= 0 {
		noted.UsedPercent = new(100 * limit.Used)
	}
	if !limit.Resets.IsZero() {
		noted.Resets = protocol.At(limit.Resets)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit.Window == "" && slices.ContainsFunc(s.limits, func(l state.Limit) bool { return l.Tool == tool && l.Reached && l.Resets == noted.Resets }) {
		return
	}
	s.limits = append(slices.DeleteFunc(s.limits, func(l state.Limit) bool {
		return l.Tool == tool && (l.Window == noted.Window || l.Window == "unknown")
	}), noted)
	s.changed.Give()
}
