package ops

import (
	"github.com/fleetfs/fleet/internal/setup"
)

// SetupInput says which tool's settings to change, and how.
type SetupInput struct {
	Tool    string `json:"tool"`
	Project bool   `json:"project"`
	DryRun  bool   `json:"dry_run"`
	Remove  bool   `json:"remove"`
}

// SetUp is the result of Setup.
type SetUp struct {
	SetupInput
	Changes []setup.Change `json:"changes"`
	// ToDo is what the user must still do.
	ToDo []string `json:"to_do"`
}

// Setup puts fleet into a coding tool's settings, or takes it out.
func Setup(in SetupInput) (SetUp, error) {
	target, err := setup.For(in.Tool, in.Project)
	if err != nil {
		return SetUp{}, err
	}
	plan := target.Install
	if in.Remove {
		plan = target.Remove
	}
	result := SetUp{SetupInput: in, ToDo: []string{}}
	if result.Changes, err = plan(); err != nil {
		return SetUp{}, err
	}
	if !in.DryRun {
		err = setup.Apply(result.Changes)
	}
	if !in.Remove {
		result.ToDo = orEmpty(target.ToDo(result.Changes))
	}
	return result, err
}
