package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A Report says how the work on some instructions ended.
type Report struct {
	Task string `json:"task"`
	state.Report
	Branch  string             `json:"branch,omitempty"`
	Created protocol.Timestamp `json:"created"`
}

// ReportOf returns one of a task's reports.
func ReportOf(task *state.Task, told state.Told) Report {
	return Report{task.Name, told.Report, task.Branch, told.Created}
}

// Reports lists the reports of some tasks, each one's oldest first.
func (s *Session) Reports(in TasksInput) (reports []Report, err error) {
	_, picked, err := s.pickTasks(in)
	for _, task := range picked {
		for _, told := range task.Reports {
			reports = append(reports, ReportOf(task, told))
		}
	}
	return orEmpty(reports), err
}

// Rested is a task that has nothing left to do, and its last report.
type Rested struct {
	Task
	Report *Report `json:"report"`
}

// Wait returns when each task has dealt with all that it was asked, or has a
// question for the caller. If ctx ends first, it returns them as they stand.
// With no names, it waits for the workers that are open now.
func (s *Session) Wait(ctx context.Context, names []string) ([]Rested, error) {
	l, picked, err := s.pickTasks(TasksInput{Names: names})
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		if picked = slices.DeleteFunc(picked, func(t *state.Task) bool { return !t.Open() || t.Spawn.Role != "" }); len(picked) == 0 {
			s.notify("no task is open")
		}
	}
	noted, caller := map[string]bool{}, s.agentName()
	forCaller := func(n state.Need) bool { return n.Of != "" && n.Of == caller }
	err = l.Until(ctx, func() (bool, error) {
		all, board := true, newBoard(l)
		for i := range picked {
			picked[i] = refold(l, picked[i])
			task, row := picked[i], board.row(picked[i])
			asksCaller := row.State == state.Waiting && slices.ContainsFunc(task.Needs, forCaller)
			all = all && (asksCaller || row.State == state.Failed || task.AtRest() && (row.State.Closed() || row.State == state.Idle))
			for _, need := range task.Needs {
				if task.State == state.Waiting && !noted[need.ID] {
					noted[need.ID] = true
					s.notify("%s has a %s for %s; see `fleet needs`", task.Name, need.Kind, cmp.Or(need.Of, "a person"))
				}
			}
		}
		return all, nil
	})
	board, rested := newBoard(l), make([]Rested, len(picked))
	for i, task := range picked {
		rested[i].Task = board.row(task)
		if len(task.Reports) > 0 && task.AtRest() {
			rested[i].Report = new(ReportOf(task, task.Reports[len(task.Reports)-1]))
		}
	}
	return rested, err
}
