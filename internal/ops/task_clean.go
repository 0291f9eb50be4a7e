package ops

import (
	"context"
	"errors"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// Cleaning is one task whose worktree can go, or has, or is kept.
type Cleaning struct {
	Name     string      `json:"name"`
	State    state.Phase `json:"state"`
	Machine  string      `json:"machine"`
	Worktree string      `json:"worktree"`
	Branch   string      `json:"branch"`
	Removed  bool        `json:"removed"`
	// Keep says why it stays. Its host looks again before it removes anything.
	Keep string `json:"keep"`
}

// CleanInput picks what to clean. With no names, it is every task that has ended.
type CleanInput struct {
	Names []string `json:"names,omitempty"`
	// Yes removes what is safe. Without it, nothing changes.
	Yes bool `json:"yes,omitempty"`
	// Force also discards uncommitted and unpushed work in the named tasks.
	Force bool   `json:"-"`
	Key   string `json:"key,omitempty"`
}

// Clean removes the worktrees and the conversations of tasks that have ended.
func (s *Session) Clean(ctx context.Context, in CleanInput) ([]Cleaning, error) {
	l, picked, err := s.pickTasks(TasksInput{Names: in.Names, All: true})
	if err != nil {
		return nil, err
	}
	if in.Force && (len(in.Names) == 0 || !s.isPerson()) {
		return nil, errors.New("--force discards work, so only a person may give it, and with the tasks' names")
	}
	picked = slices.DeleteFunc(picked, func(t *state.Task) bool {
		return t.Cleaned || t.Rival || len(in.Names) == 0 && (t.Open() || t.Attempt == "")
	})
	asked := map[string]string{}
	if in.Yes {
		author, _, err := s.asDirector()
		if err != nil {
			return nil, err
		}
		for i, task := range picked {
			if !task.Open() {
				var request *state.Asked
				picked[i], request, err = tasks.Ask(l, author, task.Name, state.Request{Verb: state.Clean, Allow: in.Force}, in.Key)
				if err != nil {
					return nil, err
				}
				asked[task.ID] = request.ID
			}
		}
	}
	rows := make([]Cleaning, len(picked))
	for i, task := range picked {
		row := Cleaning{
			Name: task.Name, State: task.State, Machine: task.Spawn.Machine, Worktree: task.Worktree, Branch: task.Branch, Keep: task.Keep,
		}
		switch id := asked[task.ID]; {
		case id != "":
			task = s.awaitHost(ctx, l, task, id)
			row.Removed, row.Keep = task.Cleaned, task.Request(id).Receipt().Detail
			if !task.Request(id).Settled {
				row.Keep = "it waits for " + row.Machine
			}
		case task.Open():
			row.Keep = "it is in use"
		case queue.Awaits(l, task):
			row.Keep = queue.WaitsForTrain
		case in.Force:
			row.Keep = ""
		}
		rows[i] = row
	}
	return rows, nil
}
