package ops

import "github.com/fleetfs/fleet/internal/tasks"

// Diff returns what a task's commits change, as its host last posted it. It is
// empty before the first commit, and once the task is archived.
func (s *Session) Diff(name string) (tasks.Diff, error) {
	l, picked, err := s.pick(TasksInput{Names: []string{name}})
	if err != nil {
		return tasks.Diff{}, err
	}
	return tasks.ReadDiff(l, picked[0])
}
