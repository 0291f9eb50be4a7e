package lead

import (
	"slices"

	"github.com/fleetfs/fleet/internal/state"
)

// How much of what has ended stays on the board.
const (
	// KeptMessages can be read without the archive.
	KeptMessages  = 40
	keptOrders    = 10
	keptDecisions = 100
)

// Spent returns the subjects that have ended and been heard of, so that they can
// be archived. Tasks are their hosts' to archive.
func (b *Board) Spent() (subjects []string) {
	for _, message := range older(b.Chat, KeptMessages) {
		if !message.Partial {
			subjects = append(subjects, state.ChatPrefix+message.ID)
		}
	}
	gone := older(keep(b.Orders, func(o *state.Order) bool { return !o.Open() }), keptOrders)
	for _, order := range gone {
		subjects = append(subjects, state.OrderPrefix+order.Name)
	}
	oldDecisions := older(b.Items(state.Decisions, state.Decided), keptDecisions)
	for list, items := range b.Lists {
		for _, item := range items {
			ofOldOrder := slices.ContainsFunc(gone, func(o *state.Order) bool { return o.Name == item.Order })
			over := item.State == state.Removed || item.State == state.Mailed
			if over || ofOldOrder && item.State == state.Ticked || slices.Contains(oldDecisions, item) {
				subjects = append(subjects, string(list)+item.ID)
			}
		}
	}
	for _, gate := range keep(b.Gates, (*state.Gate).Ended) {
		subjects = append(subjects, state.GatePrefix+gate.ID)
	}
	for _, proposed := range b.Proposals {
		if proposed.Ended() || b.Office.Refuses(proposed.ID, proposed.Term) {
			subjects = append(subjects, state.ProposalPrefix+proposed.ID)
		}
	}
	for _, event := range b.told {
		subjects = append(subjects, event.Subject)
	}
	unheard := map[string]bool{}
	for _, event := range b.Events() {
		unheard[event.Subject] = true
	}
	return keep(subjects, func(subject string) bool { return !unheard[subject] })
}

func older[T any](all []T, kept int) []T { return all[:max(0, len(all)-kept)] }
