package claude

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// count reports a model call's input at once. Its output and cost come only
// with the turn's result.
func (r *run) count(used tokens) {
	usage := harness.Usage{Input: used.Input + used.CacheWrite, Cached: used.CacheRead, Priced: true}
	if usage.Input+usage.Cached == 0 {
		return
	}
	r.counted.Input += usage.Input
	r.counted.Cached += usage.Cached
	r.fill.Used = usage.Input + usage.Cached
	r.Emit(usage)
	r.Emit(r.fill)
}

func (r *run) result(l line) {
	if said := strings.Join(l.Errors, "; "); !r.InTurn() && strings.Contains(said, "No conversation found") {
		r.Fail(harness.Failf(harness.CannotResume, "%s", said))
		return
	}
	rest := harness.Usage{Input: -r.counted.Input, Cached: -r.counted.Cached, Priced: true}
	for _, spent := range l.Spent {
		rest.Input += spent.InputTokens + spent.CacheCreationInputTokens
		rest.Cached += spent.CacheReadInputTokens
		rest.Output += spent.OutputTokens
		rest.Nanos += int64(math.Round(spent.CostUSD * 1e9))
	}
	rest.Input, rest.Cached = max(0, rest.Input), max(0, rest.Cached)
	r.Emit(rest)
	if size := l.Total[r.offered.Model].ContextWindow; size != 0 && size != r.fill.Size {
		r.fill.Size = size
		r.Emit(r.fill)
	}
	end := harness.TurnEnded{Interrupted: strings.HasPrefix(l.Reason, "aborted_")}
	if l.IsError && !end.Interrupted {
		end.Failure = r.classify(l)
	}
	r.counted, r.refusal = harness.Usage{}, line{}
	if r.InTurn() { // else one of the user's hooks began it
		r.EndTurn(end)
	}
}

func (r *run) classify(l line) *harness.Failure {
	failure := harness.Failf(harness.ModelError, "%s", launch.Tail(cmp.Or(l.Result, strings.Join(l.Errors, "; "), l.Reason, l.Subtype)))
	kind := r.refusal.Error
	switch {
	case r.refusal.APIError == "usage_limit_reached", l.Reason == "five_hour_line_reached":
		failure.Cause, failure.Resets = harness.UsageLimit, r.limit.Resets
	case l.Reason == "prompt_too_long", l.Reason == "blocking_limit", l.Reason == "rapid_refill_breaker":
		failure.Cause = harness.ContextFull
	case kind == "authentication_failed", kind == "cloud_credential_error", l.Status == http.StatusUnauthorized:
		failure.Cause = harness.NotLoggedIn
		failure.Message += ": log in to Claude Code on this machine; where it keeps its login in a keychain, give the node CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`"
	case kind == "oauth_org_not_allowed", kind == "account_on_hold", kind == "verification_required", kind == "billing_error":
		failure.Cause = harness.NotLoggedIn // its own words say what the account needs
	case kind == "rate_limit", kind == "overloaded", kind == "server_error", l.Status == 0 && kind == "unknown", launch.Passes(l.Status):
		failure.Cause = harness.Passing
	}
	return failure
}

var windowNames = strings.NewReplacer("five_hour", "5h", "seven_day", "7d", "_", " ")

func (r *run) limits(l line) {
	info := l.Limit
	for _, name := range slices.Sorted(maps.Keys(info.Windows)) {
		if window := info.Windows[name]; name != info.Window {
			r.Emit(harness.Limit{Window: windowNames.Replace(name), Used: window.Utilization, Resets: launch.Unix(window.ResetsAt)})
		}
	}
	if info.Window == "" {
		return
	}
	limit := harness.Limit{Window: windowNames.Replace(info.Window), Used: -1, Resets: launch.Unix(info.ResetsAt)}
	switch window, listed := info.Windows[info.Window]; {
	case info.Status == "rejected":
		limit.Used = 1
		r.limit = limit
	case info.Utilization != nil:
		limit.Used = *info.Utilization
	case listed:
		limit.Used = window.Utilization
	}
	r.Emit(limit)
}
