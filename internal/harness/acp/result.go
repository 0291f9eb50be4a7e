package acp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

func (r *run) count(usage *sdk.Usage) {
	if usage != nil {
		none := new(int64)
		r.Emit(harness.Usage{Input: usage.InputTokens + *cmp.Or(usage.CachedWriteTokens, none), Cached: *cmp.Or(usage.CachedReadTokens, none), Output: usage.OutputTokens + *cmp.Or(usage.ThoughtTokens, none)})
	}
}

// price reports what a conversation's cost has grown by. The agent tells only
// the total, which outlives this run, and so must our note of it.
func (r *run) price(cost *sdk.Cost) {
	const mostDollars = 1e9 // more would overflow, and pay a budget back
	if cost == nil || cost.Currency != "USD" || cost.Amount < 0 || cost.Amount > mostDollars {
		return
	}
	note := filepath.Join(r.spec.State, "cost")
	var session sdk.SessionId
	var before int64
	content, _ := os.ReadFile(note)
	_, _ = fmt.Sscanf(string(content), "%q %d", &session, &before)
	total := int64(math.Round(cost.Amount * 1e9))
	if session != r.session || total < before || before < 0 {
		before = 0
	}
	_ = os.WriteFile(note, fmt.Appendf(nil, "%q %d", r.session, total), 0o600) // at worst, some cost counts twice
	r.Emit(harness.Usage{Nanos: total - before, Priced: true})
}

func outcome(reason sdk.StopReason, err error) *harness.Failure {
	refusal, refused := errors.AsType[*sdk.RequestError](err)
	switch {
	case refused:
		return classify(refusal)
	case err != nil:
		return harness.Failf(harness.ModelError, "%v", err)
	case reason == sdk.StopReasonEndTurn, reason == sdk.StopReasonCancelled:
		return nil
	}
	return harness.Failf(harness.ModelError, "the agent stopped early: %s", reason)
}

// ACP has a code only for a missing login, so the rest goes by the words.
var causes = []struct {
	cause harness.Cause
	words *regexp.Regexp
}{
	{harness.NotLoggedIn, regexp.MustCompile(`(?i)authentication|unauthorized|api[ -]key`)},
	{harness.UsageLimit, regexp.MustCompile(`(?i)usage.?limit|quota`)},
	{harness.ContextFull, regexp.MustCompile(`(?i)context.?(overflow|length|window)|prompt is too long`)},
	{harness.Passing, regexp.MustCompile(`(?i)rate.?limit|overloaded|too many requests|connect|socket|timed out`)},
}

func classify(refusal *sdk.RequestError) *harness.Failure {
	failure := harness.Failf(harness.ModelError, "%s", launch.Tail(refusal.Message+" "+string(refusal.Data)))
	if refusal.Code == sdk.NewAuthRequired(nil).Code {
		failure.Cause = harness.NotLoggedIn
		return failure
	}
	for _, c := range causes {
		if c.words.MatchString(failure.Message) {
			failure.Cause = c.cause
			break
		}
	}
	return failure
}
