package steward

import (
	"context"
	"fmt"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// runJobs starts what takes a while: the checks of orders, and what the person
// has confirmed. Each is safe to repeat after a crash.
func (a *attendant) runJobs(ctx context.Context, b *lead.Board) {
	office, settings, open := b.Office, a.settings, map[any]bool{}
	start := func(subject, key string, run func() state.Payload) {
		id := protocol.DerivedID(subject, key)
		open[id] = true
		a.startJob(ctx, subject, id, run)
	}
	for _, order := range b.OpenOrders() {
		if order.Trial.Round > 0 && order.Tried == nil {
			start(state.OrderPrefix+order.Name, fmt.Sprint("tried ", order.Trial.Round), func() state.Payload {
				return a.try(ctx, settings, office.Repo, order)
			})
		}
	}
	for _, proposed := range b.Proposals {
		if proposed.Consent != nil && !proposed.Ended() {
			start(state.ProposalPrefix+proposed.ID, "enacted", func() state.Payload {
				if office.Refuses(proposed.ID, proposed.Term) {
					return state.Enactment{Failure: state.StaleLead}
				}
				return state.Enactment{Failure: errorText(ops.Enact(ctx, a.ledger.Fleet.Dir(), office, proposed))}
			})
		}
	}
	for id := range a.started.Range {
		if !open[id] {
			a.started.Delete(id)
		}
	}
}

// startJob runs a job once, in a goroutine, and records its result under an id.
func (a *attendant) startJob(ctx context.Context, subject, id string, run func() state.Payload) {
	if _, running := a.started.LoadOrStore(id, true); running {
		return
	}
	a.helpers.Go(func() {
		result := run()
		if ctx.Err() != nil {
			return
		}
		if _, err := a.ledger.Write(ledger.Draft{Subject: subject, By: state.ByNode, Payload: result, ID: id}); err != nil {
			a.log.Warn("cannot record a result", "subject", subject, "error", err)
			a.started.Delete(id)
		}
	})
}
