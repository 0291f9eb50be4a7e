package standing

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/lead"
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
		all = append(all, Prerequisite{
			"the secret " + name, lead.Sealed(l, name, host) != "",
			fmt.Sprintf("`fleet secret set %s --on %s`", name, machine),
		})
	}
	offer, _ := ledger.Posted[state.Offer](l, host, host)
	for _, repository := range d.Repositories {
		name := RepoName(repository)
		all = append(all, Prerequisite{
			"the repository " + name, slices.Contains(offer.Repos, name),
			fmt.Sprintf("`fleet repo add PATH --name %s`, on %s", name, machine),
		})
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
	return Prerequisite{
		"the model " + d.Model, met,
		fmt.Sprintf("`fleet config set tools.TOOL.models %s` on %s, or give the agent another model (%s)", d.Model, machine, choices),
	}
}

// Missing returns the prerequisites that are not met.
func Missing(all []Prerequisite) []Prerequisite {
	return slices.DeleteFunc(slices.Clone(all), func(p Prerequisite) bool { return p.Met })
}
