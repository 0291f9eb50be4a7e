package codex

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// count reports a model call. Codex repeats the last figures, also on resuming,
// so only a total that has grown within a turn counts.
func (r *run) count(p params) {
	usage := p.TokenUsage
	if last := usage.Last; usage.Total != r.total && r.InTurn() {
		r.Emit(harness.Usage{Input: last.InputTokens - last.CachedInputTokens, Cached: last.CachedInputTokens, Output: last.OutputTokens})
	}
	r.total = usage.Total
	r.Emit(harness.ContextFill{Used: usage.Last.TotalTokens, Size: usage.ModelContextWindow})
}

func (r *run) limit(windows ...*window) {
	var limits []harness.Limit
	for _, w := range windows {
		if w != nil {
			limits = append(limits, harness.Limit{Window: span(w.WindowDurationMins), Used: w.UsedPercent / 100, Resets: launch.Unix(w.ResetsAt)})
		}
	}
	if len(limits) == 0 || slices.Equal(limits, r.limits) {
		return
	}
	r.limits = limits
	for _, limit := range limits {
		r.Emit(limit)
	}
}

func span(minutes int64) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes == 0:
		return "unknown"
	case minutes%day == 0:
		return fmt.Sprintf("%dd", minutes/day)
	case minutes%hour == 0:
		return fmt.Sprintf("%dh", minutes/hour)
	}
	return fmt.Sprintf("%dm", minutes)
}

func (r *run) classify(e turnError) *harness.Failure {
	var name string
	var status int
	var detailed map[string]struct{ HTTPStatusCode int }
	if json.Unmarshal(e.Info, &name) != nil && json.Unmarshal(e.Info, &detailed) == nil {
		for key, detail := range detailed {
			name, status = key, detail.HTTPStatusCode
		}
	}
	failure := harness.Failf(harness.ModelError, "%s", launch.Tail(e.Message))
	switch {
	case name == "usageLimitExceeded":
		failure.Cause = harness.UsageLimit
		for _, limit := range r.limits {
			if limit.Used >= 1 && limit.Resets.After(failure.Resets) {
				failure.Resets = limit.Resets
			}
		}
	case name == "contextWindowExceeded":
		failure.Cause = harness.ContextFull
	case name == "unauthorized", status == http.StatusUnauthorized:
		failure.Cause = harness.NotLoggedIn
		failure.Message += ": run `codex login` on this machine"
	case slices.Contains(passing, name), launch.Passes(status), detailed != nil && status == 0, strings.HasPrefix(e.Message, "stream disconnected"):
		failure.Cause = harness.Passing
	}
	return failure
}

var passing = []string{"rateLimitExceeded", "serverOverloaded", "internalServerError", "flexUnavailable", "policyCapacityUnavailable"}
