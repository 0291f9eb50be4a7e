package hook

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

// warnOfClaims does not stop the edit: claims are advisory.
func (v *visit) warnOfClaims() {
	paths := v.event.editedPaths()
	if len(paths) == 0 || len(claims.Open(v.Agent.Fleet())) == 0 { // finding the place can run git
		return
	}
	v.concede()
	place := claims.At(context.Background(), v.event.Dir)
	var warnings []string
	for _, path := range paths {
		for _, claim := range place.Holding(v.Agent.Fleet(), v.Tie.Name, path) {
			warnings = append(warnings, view.Line(path)+": "+v.describe(claim))
		}
	}
	v.tellList("hook.claimed", warnings)
}

func (v *visit) ownClaims() (lines []string) {
	for _, claim := range claims.Open(v.Agent.Fleet()) {
		if claim.Holder == v.Tie.Name && claim.State == state.ClaimHeld {
			lines = append(lines, v.describe(claim))
		}
	}
	return lines
}

// concede puts a letter in the inbox for each claim that the agent has lost.
func (v *visit) concede() {
	_, _ = claims.Concede(v.Agent.Fleet(), v.Tie.Name) // its next command tries again, and says why not
}

func (v *visit) describe(claim state.Claim) string {
	values := prompts.Values{"holder": claim.Holder, "target": claim.Target, "left": claims.Left(claim, time.Now()).String(), "why": ""}
	if claim.Why != "" {
		values["why"] = fmt.Sprintf("(%.200q)", claim.Why)
	}
	return excerpt.Start(view.Line(strings.TrimSpace(v.render("hook.claim", values))), 3*longestLine)
}
