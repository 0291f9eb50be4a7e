package view

import (
	"io"
	"time"

	"github.com/fleetfs/fleet/internal/state"
)

// Claimed confirms claims.
func Claimed(w io.Writer, claims []state.Claim) {
	for _, claim := range claims {
		if claim.State == state.ClaimHeld {
			Printf(w, "claimed %s as %s for %s\n", Line(claim.Target), claim.Holder, timeLeft(claim))
		} else {
			Printf(w, "the claim on %s that this key made has %s\n", Line(claim.Target), claim.State)
		}
	}
}

// Released confirms releases.
func Released(w io.Writer, claims []state.Claim) {
	if len(claims) == 0 {
		write(w, "nothing to release\n")
	}
	for _, claim := range claims {
		Printf(w, "released %s\n", Line(claim.Target))
	}
}

// Claims lists the open claims.
func Claims(w io.Writer, claims []state.Claim) {
	table(w, claims, "no claims", []string{"TARGET", "REPO", "HOLDER", "STATE", "LEFT", "WHY"}, func(claim state.Claim) []string {
		standing := string(claim.State)
		if claim.LostTo != nil {
			standing += " to " + claim.LostTo.Holder
		}
		return []string{claim.Target, claim.Repo, claim.Holder, standing, timeLeft(claim), claim.Why}
	})
}

func timeLeft(claim state.Claim) string {
	return Span(time.Until(claim.Until.Time()).Round(time.Second))
}
