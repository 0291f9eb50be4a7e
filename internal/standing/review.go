package standing

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/internal/tasks"
)

// A Prerequisite is something that an agent's host must have.
type Prerequisite struct {
	What string `json:"what"`
	Met  bool   `json:"met"`
	// Next is the command that meets it.
	Next string `json:"next"`
}

// RepoName returns the name under which "acme/shop" or "shop" is registered.
func RepoName(repository string) string { return strings.ToLower(path.Base(repository)) }

// Prerequisites lists the secrets, the repositories and the model that a Definition needs.
func Prerequisites(l *ledger.Ledger, d definition.Definition, host, machine string) []Prerequisite {
	all, secrets := []Prerequisite{}, slices.Clone(d.Credentials)
	for _, trigger := range d.Triggers {
		secrets = append(secrets, trigger.Secrets()...)
	}
	slices.Sort(secrets)
	for _, name := range slices.Compact(secrets) {
		all = append(all, Prerequisite{"the secret " + name, Sealed(l, name, host) != "", fmt.Sprintf("`fleet secret set %s --on %s`", name, machine)})
	}
	offer, _ := ledger.Posted[state.Offer](l, host, host)
	for _, repository := range d.Repositories {
		name := RepoName(repository)
		all = append(all, Prerequisite{"the repository " + name, slices.Contains(offer.Repos, name), fmt.Sprintf("`fleet repo add PATH --name %s`, on %s", name, machine)})
	}
	if d.Model != "" {
		all = append(all, modelOn(offer, d, machine))
	}
	return all
}

func modelOn(offer state.Offer, d definition.Definition, machine string) Prerequisite {
	var models []string
	for _, tool := range offer.Tools {
		models = append(models, tool.Models...)
	}
	choices := machine + " has named no coding tool yet"
	if len(models) > 0 {
		choices = suggest.Among(d.Model, models)
	}
	_, met := tasks.Host{Offer: offer}.Fit(state.Profile{Model: d.Model})
	return Prerequisite{"the model " + d.Model, met, fmt.Sprintf("`fleet config set tools.TOOL.models %s` on %s, or give the agent another model (%s)", d.Model, machine, choices)}
}

// Sealed returns a machine's secret, still encrypted, or "" if it has none of that name.
func Sealed(l *ledger.Ledger, name, host string) string {
	if secret := state.SecretOf(l.About(state.SecretSubject(name, host))); secret != nil {
		return secret.Sealed
	}
	return ""
}

// Missing returns the prerequisites that are not met.
func Missing(all []Prerequisite) []Prerequisite {
	return slices.DeleteFunc(slices.Clone(all), func(p Prerequisite) bool { return p.Met })
}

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
		if agent = Named(l, name); agent != nil && agent.RevisionID == id && agent.Mode != state.Deleted {
			return nil
		} else if err := plan.Check(l); err != nil {
			return err
		}
		next := state.Edition{Agent: id, Order: 1, Number: 1, Host: plan.Host, Machine: plan.Machine, Definition: plan.Def.JSON(), Mode: state.Active}
		if agent != nil {
			next.Order = agent.Order + 1
		}
		if len(Missing(Prerequisites(l, plan.Def, plan.Host, plan.Machine))) > 0 {
			next.Mode = state.Installing
		}
		if plan.Replaces != "" {
			if next.Agent, next.Number = agent.Agent, agent.Number+1; agent.Mode == state.Paused && next.Mode == state.Active {
				next.Mode = state.Paused
			}
		}
		_, err := l.Write(ledger.Draft{Subject: state.StandingPrefix + name, By: state.Person, Payload: next, ID: id})
		agent = Named(l, name)
		return err
	})
	return agent, err
}

// Library returns the text of each entry, by label: ours, and those that the owner published.
func Library(own *ledger.Ledger) map[string]string {
	entries, published := definition.Examples(), own.Entries(state.LibraryPrefix)
	slices.SortFunc(published, func(a, b state.Entry) int { return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(b.ID, a.ID)) })
	for _, entry := range published {
		if publication, ok := state.Decode[state.Publication](entry); ok {
			entries[entry.Subject[len(state.LibraryPrefix):]] = publication.Definition
		}
	}
	return entries
}

// Publish adds an entry to the owner's library. None is ever changed.
func Publish(own *ledger.Ledger, label string, d definition.Definition) error {
	if err := cmp.Or(definition.CheckName(label), d.Check()); err != nil {
		return err
	}
	return own.Exclusively(func() error {
		if earlier, taken := Library(own)[label]; earlier == d.JSON() {
			return nil
		} else if taken {
			return fmt.Errorf("the library has %s, and an entry never changes: pick another label", label)
		}
		_, err := own.Write(ledger.Draft{Subject: state.LibraryPrefix + label, By: state.Person, Payload: state.Publication{Definition: d.JSON()}})
		return err
	})
}
