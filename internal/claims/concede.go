package claims

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// Concede gives up the claims that a holder has lost, so that they stay lost
// when the winner lets go. It returns a sentence about each. An agent is also
// told by mail, which wakes it.
func Concede(fleet *fleetfs.Fleet, holder string) (losses []string, err error) {
	// Every command of every agent comes here, and most have claimed nothing.
	files, _ := fleet.Names("records/" + Group)
	if !slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "--"+holder+"--") }) {
		return nil, nil
	}
	lost := slices.DeleteFunc(Open(fleet), func(claim state.Claim) bool { return claim.Holder != holder || claim.State != state.ClaimLost })
	if len(lost) == 0 {
		return nil, nil
	}
	agent, notAnAgent := fleet.Agent(holder)
	for _, claim := range lost {
		headline := fmt.Sprintf("You lost your claim on %s to %s", claim.Target, claim.LostTo.Holder)
		losses = append(losses, headline+": "+describe(*claim.LostTo, time.Now()))
		if notAnAgent != nil {
			continue
		}
		if _, err := agent.Send(fleetfs.Draft{
			To: []string{holder}, Priority: protocol.Urgent, Subject: headline, Key: "lost " + claim.ID + " to " + claim.LostTo.ID,
			Body: prompts.For(fleet).Render("letter.claim", prompts.Values{"holder": claim.LostTo.Holder}),
		}); err != nil {
			return losses, err
		}
	}
	_, err = Release(fleet, holder, func(own []state.Claim) ([]state.Claim, error) {
		return slices.DeleteFunc(own, func(claim state.Claim) bool {
			return !slices.ContainsFunc(lost, func(told state.Claim) bool { return told.ID == claim.ID })
		}), nil
	})
	return losses, err
}
