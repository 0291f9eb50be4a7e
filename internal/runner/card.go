package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func (a *actor) updateCard() (err error) {
	const heartbeat = fleetfs.Silence / 3
	fleet, t := a.ledger.Fleet, a.task
	if !a.current || t.Spawn.Role != "" {
		return nil
	}
	if a.agent == nil || !fleet.HasAgent(a.name) {
		request := fleetfs.JoinRequest{
			Name: a.name, Role: string(t.Spawn.Kind) + " task in " + t.Spawn.Repo, Tool: t.Tool,
			Machine: home.Machine(), Force: true,
		}
		if a.agent, err = fleet.Join(request); err != nil {
			return err
		}
		a.card = protocol.Card{}
		a.unwatch = a.hub.Watch(fleet.InboxDir(a.name), a.mailed.Give)
		a.mailed.Give()
	}
	status := cardStatus(t.State)
	if a.card.Status == status && a.card.Tool == t.Tool && (status != protocol.Busy || time.Since(a.cardTime) < heartbeat) {
		return nil
	}
	if status != protocol.Busy {
		a.rested.Give()
	}
	a.cardTime = time.Now()
	firstLine, _, _ := strings.Cut(t.Spawn.Prompt, "\n")
	a.card, err = a.agent.UpdateCard(func(card *protocol.Card) {
		card.Status, card.Tool, card.Task, card.Orchestrator = status, t.Tool, fmt.Sprintf("%.80s", firstLine), false
		card.Wake = protocol.WakeNode
	})
	return err
}

func cardStatus(phase state.Phase) protocol.Status {
	switch phase {
	case state.Running:
		return protocol.Busy
	case state.Idle:
		return protocol.Idle
	case state.Queued, state.Waiting, state.Parked:
		return protocol.Blocked
	default:
		return protocol.Offline
	}
}

// retire takes a task that nothing can wake again out of `fleet who`. Its name is
// free, so a card that is not its own is left alone.
func (a *actor) retire() error {
	fleet := a.ledger.Fleet
	// An instruction that crossed the cleaning is still owed its report, which needs a sender.
	late := slices.ContainsFunc(a.task.Reports, func(r state.Told) bool { return r.Text == taskGone && !a.posted[r.ID] })
	if late && !fleet.HasAgent(a.name) {
		if err := a.updateCard(); err != nil {
			return err
		}
	} else if a.retired {
		return nil
	}
	if card, _ := fleet.Card(a.name); a.current && card.Wake == protocol.WakeNode && card.Machine == home.Machine() {
		agent, err := fleet.Agent(a.name)
		if err = cmp.Or(err, a.mailReports()); err != nil {
			return err
		} else if err := agent.Retire(); err != nil {
			return err
		}
	}
	a.unwatch()
	a.retired, a.agent, a.unwatch = true, nil, func() {}
	return nil
}
