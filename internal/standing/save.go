package standing

import (
	"cmp"
	"fmt"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// A Plan is what a save would do.
type Plan struct {
	Def           definition.Definition
	Host, Machine string
	// Replaces is the id of the revision that it follows, or "" for a new agent.
	Replaces string
}

// Check explains why the plan cannot be saved now, if it cannot.
func (p Plan) Check(l *ledger.Ledger) error {
	name, inbox := p.Def.Name, definition.Inbox(p.Def.Name)
	switch agent := cmp.Or(Lookup(l, name), Lookup(l, inbox)); {
	case name == state.Lead:
		return fmt.Errorf("the name %s is that of the fleet's lead: pick another with --name", name)
	case p.Replaces == "" && agent != nil:
		return fmt.Errorf("the name %s is in use: pick another with --name, or edit that agent with `fleet author --from %[1]s`", name)
	case p.Replaces == "":
		if _, err := l.Fleet.Card(inbox); err == nil && Named(l, name) == nil || l.Task(inbox) != nil || l.Count(state.OrderPrefix+inbox) > 0 {
			return fmt.Errorf("the name %s is in use by another agent: pick another with --name", inbox)
		}
	case agent == nil || agent.Mode == state.Killed:
		return fmt.Errorf("%s has been killed: save this under another name, with --name", name)
	case agent.RevisionID != p.Replaces:
		return fmt.Errorf("%s has been changed since this draft was made from it: start again with `fleet author --from %[1]s`", name)
	}
	return nil
}

// Save writes a revision under an id, unless it is there already.
func Save(l *ledger.Ledger, plan Plan, id string) (agent *Agent, err error) {
	name := plan.Def.Name
	err = l.Exclusively(func() error {
		agent = Named(l, name)
		if agent != nil && agent.RevisionID == id && agent.Mode != state.Deleted {
			return nil
		} else if err := plan.Check(l); err != nil {
			return err
		}
		next := state.Edition{
			Agent: id, Order: 1, Number: 1, Host: plan.Host, Machine: plan.Machine, Definition: plan.Def.JSON(),
			Mode: state.Active,
		}
		if agent != nil {
			next.Order = agent.Order + 1
		}
		if len(Missing(Prerequisites(l, plan.Def, plan.Host, plan.Machine))) > 0 {
			next.Mode = state.Installing
		}
		if plan.Replaces != "" {
			next.Agent, next.Number = agent.Agent, agent.Number+1
			if agent.Mode == state.Paused && next.Mode == state.Active {
				next.Mode = state.Paused
			}
		}
		_, err := l.Write(ledger.Draft{Subject: state.StandingPrefix + name, By: state.Person, Payload: next, ID: id})
		agent = Named(l, name)
		return err
	})
	return agent, err
}
