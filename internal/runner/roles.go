package runner

import (
	"slices"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
)

// A role is how a task differs from a worker. One that has a role has no card
// and no mail of its own, and need have no repository.
type role struct {
	instructions string // the id of a prompt
	abilities    []harness.Ability
	// resident means that it takes no slot, and waits for its next turn after each.
	resident bool
}

var roles = map[state.Role]role{
	"":             {instructions: "task.system"},
	state.LeadRole: {instructions: "lead.start", abilities: []harness.Ability{harness.ReadFiles, harness.Skills}, resident: true},
	state.OperatorRole: {
		instructions: "lead.start.operator", abilities: []harness.Ability{harness.ReadFiles, harness.Skills},
		resident: true,
	},
	state.StandingRole: {instructions: "standing.system", abilities: []harness.Ability{}},
	state.RefreshRole:  {instructions: "memory.refresh.system", abilities: []harness.Ability{}},
}

func roleOf(task *state.Task) role { return roles[task.Spawn.Role] }

// findRepo returns a task's repository. A task that has none runs unconfined only
// where nothing can be confined, and the owner has agreed to that for some other.
func findRepo(home string, task *state.Task) (repos.Repo, error) {
	if task.Spawn.Repo != "" || task.Spawn.Role == "" {
		return repos.Find(home, task.Spawn.Repo)
	}
	list, err := repos.List(home)
	return repos.Repo{Unconfined: slices.ContainsFunc(list, func(r repos.Repo) bool { return r.Unconfined }) && confine.Available() != nil}, err
}
