// Package standing keeps standing agents: their revisions, their runs and what
// they spend. A run is a task like any other, which [Service] starts.
package standing

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// An Agent is a standing agent, with its latest Definition.
type Agent struct {
	*state.StandingAgent
	Def definition.Definition
	// Unreadable is why this version of fleet cannot run it, if it cannot.
	Unreadable error
}

// Inbox is the agent's name in the mail.
func (a *Agent) Inbox() string { return definition.Inbox(a.Name) }

// Listens reports whether the agent's triggers are heard. The runs of one that is
// paused wait, as do those of one that an edit has left installing.
func (a *Agent) Listens() bool {
	return a.Mode == state.Active || a.Mode == state.Paused || a.Mode == state.Installing && a.Number > 1
}

func agentOf(entries []state.Entry) *Agent {
	folded := state.StandingOf(entries)
	if folded == nil {
		return nil
	}
	agent := &Agent{StandingAgent: folded}
	if agent.Def, agent.Unreadable = definition.Parse(folded.Definition); agent.Unreadable != nil {
		agent.Def = definition.Definition{}
	}
	return agent
}

// Named returns the agent that has a name, or had it last, or nil.
func Named(l *ledger.Ledger, name string) *Agent {
	return agentOf(l.About(state.StandingPrefix + name))
}

// All returns a fleet's agents, by name.
func All(l *ledger.Ledger) []*Agent {
	return slices.DeleteFunc(state.EachSubject(l.Entries(state.StandingPrefix), agentOf), func(a *Agent) bool { return a.Mode == state.Deleted })
}

// Lookup returns the agent that has a name or an inbox, or nil.
func Lookup(l *ledger.Ledger, name string) *Agent {
	for _, subject := range l.Subjects(state.StandingPrefix) {
		if own := subject[len(state.StandingPrefix):]; own == name || definition.Inbox(own) == name {
			if agent := Named(l, own); agent != nil && agent.Mode != state.Deleted {
				return agent
			}
		}
	}
	return nil
}

// Find is Lookup, with an error that names the choices.
func Find(l *ledger.Ledger, name string) (*Agent, error) {
	if agent := Lookup(l, name); agent != nil {
		return agent, nil
	}
	var names []string
	for _, agent := range All(l) {
		names = append(names, agent.Name)
	}
	return nil, fmt.Errorf("no standing agent %.70q in %s: %s", name, l.Fleet.Topic(), suggest.Among(name, names))
}

// Hosts reports whether a machine has ever been given one of a fleet's agents.
func Hosts(l *ledger.Ledger, device string) bool {
	return slices.ContainsFunc(l.Subjects(state.StandingPrefix), func(subject string) bool {
		return slices.ContainsFunc(l.About(subject), func(e state.Entry) bool { return e.Fields.Get("host") == device })
	})
}

// SetMode pauses, resumes, kills or deletes an agent. One that is resumed while it
// lacks something is left installing.
func SetMode(l *ledger.Ledger, name string, mode state.Mode, key string) (agent *Agent, err error) {
	err = l.Exclusively(func() error {
		id := ledger.KeyID(state.Person, key)
		for entry, change := range state.Each[state.ModeChange](l.Entries(state.StandingPrefix)) {
			if entry.ID != id {
				continue
			}
			agent = Named(l, entry.Subject[len(state.StandingPrefix):])
			if agent == nil || change.Mode != mode || agent.Name != name && agent.Inbox() != name {
				return ledger.KeyReused(key)
			}
			return nil
		}
		if agent, err = Find(l, name); err != nil {
			return err
		}
		ready := len(Missing(Prerequisites(l, agent.Def, agent.Host, agent.Machine))) == 0
		switch {
		case mode == agent.Mode && key == "", mode == state.Active && agent.Mode != state.Killed && !ready:
			return nil
		case mode == state.Deleted && agent.Mode != state.Killed:
			return fmt.Errorf("%s is %s: run `fleet standing kill %[1]s` first", agent.Name, agent.Mode)
		case agent.Mode == state.Killed && mode != state.Deleted && mode != state.Killed:
			return errors.New(agent.Name + " was killed, which is final: copy it with `fleet author --from " + agent.Name + " --name NEW`, or delete it")
		}
		change := state.ModeChange{Agent: agent.Agent, Order: agent.Order + 1, Mode: mode}
		_, err := l.Write(ledger.Draft{Subject: state.StandingPrefix + agent.Name, By: state.Person, Payload: change, ID: id})
		agent = Named(l, agent.Name)
		return err
	})
	return agent, err
}

// WebhookPath returns where an agent's webhooks are posted.
func WebhookPath(topic, name string) string { return "/hooks/" + topic + "/" + name }
