package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
)

var abilityOf = map[definition.Tool]harness.Ability{
	definition.ReadFiles: harness.ReadFiles, definition.Shell: harness.Shell, definition.Web: harness.Web,
	definition.AskPerson: harness.AskPerson,
}

// applyGrant gives a standing agent's run what its Definition lists, and no more.
func (r *run) applyGrant(ctx context.Context, spec *harness.Spec) error {
	if r.grant == nil {
		return nil
	}
	a, d := r.actor, r.grant.Def
	if r.task.Tool == "codex" && d.Allows(definition.ReadFiles) && !d.Allows(definition.Shell) {
		return errors.New("codex reads files with a shell, which the Definition does not allow: add shell to its tools, or give it a model of another tool")
	}
	spec.Abilities, spec.Secrets = []harness.Ability{}, map[string]string{}
	for _, tool := range d.Tools {
		if ability, builtIn := abilityOf[tool]; builtIn {
			spec.Abilities = append(spec.Abilities, ability)
		}
	}
	for _, name := range d.Credentials {
		value, err := vault.Unseal(a.home, lead.Sealed(a.ledger, name, a.device))
		if err != nil {
			return fmt.Errorf("the secret %s is gone: run `fleet secret set %[1]s`", name)
		} else if d.Allows(definition.Shell) {
			spec.Secrets[state.SecretVariable(name)] = value
		}
	}
	if len(spec.Secrets) > 0 {
		r.scrubber = new(vault.NewScrubber(slices.Collect(maps.Values(spec.Secrets))))
	}
	for _, repository := range d.Repositories {
		repo, err := repos.Find(a.home, standing.RepoName(repository))
		if err != nil {
			return err
		} else if repo.Name == r.task.Spawn.Repo {
			continue
		}
		spec.Readable = append(spec.Readable, repo.Path)
		spec.Confine = spec.Confine.Reading(repo.Path).HidingConfig(ctx, repo)
		r.otherRepos = append(r.otherRepos, repo.Path)
	}
	return nil
}

// grantValues fills in the prompts of a standing agent's run. What a stranger
// wrote is one quoted line, so that none of it can pass for ours.
func (r *run) grantValues(values prompts.Values) prompts.Values {
	if g := r.grant; g != nil {
		maps.Copy(values, prompts.Values{
			"name": g.Name, "instructions": g.Def.Instructions, "message": g.Text, "sender": strconv.Quote(g.From),
			"data": strconv.Quote(g.Text),
		})
	}
	return values
}
