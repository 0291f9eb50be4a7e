package hook

import (
	"context"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/claims"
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
			warnings = append(warnings, path+": "+claims.Describe(claim, time.Now()))
		}
	}
	list(v, "[fleet] You have edited what someone else has claimed. Agree with them before you go on", warnings, v.line)
}

func (v *visit) listClaims() {
	own := slices.DeleteFunc(claims.Open(v.Agent.Fleet()), func(claim state.Claim) bool {
		return claim.Holder != v.Tie.Name || claim.State != state.ClaimHeld
	})
	list(v, "Your claims", own, func(claim state.Claim) { v.line(claims.Describe(claim, time.Now())) })
}

// concede puts a letter in the inbox for each claim that the agent has lost.
func (v *visit) concede() {
	_, _ = claims.Concede(v.Agent.Fleet(), v.Tie.Name) // its next command tries again, and says why not
}

func (v *visit) line(text string) {
	const longest = 400
	text, _ = shorten(view.Line(text), longest)
	view.Printf(v.toModel, "%s\n", text)
}
