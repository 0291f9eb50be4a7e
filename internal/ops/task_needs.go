package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// A Need is something that a task waits on.
type Need struct {
	state.Need
	Task    string `json:"task"`
	Machine string `json:"machine"`
}

// NeedsInput picks needs.
type NeedsInput struct {
	All bool `json:"all,omitempty"`
}

// Needs lists what waits on the caller, on any machine, oldest first.
func (s *Session) Needs(in NeedsInput) ([]Need, error) { return s.needsOf(s.agentName(), in.All) }

// needsOf lists what waits on an agent, or with "" on the person.
func (s *Session) needsOf(agent string, all bool) (needs []Need, err error) {
	l, picked, err := s.pickTasks(TasksInput{})
	if err == nil && (all || agent == "") {
		needs = needsOf(s.leadBoard(l).Waits())
		for _, stall := range queue.Stalls(l) {
			text := fmt.Sprintf("nothing can land in %s: %s", stall.Repo, stall.Reason)
			needs = append(needs, Need{
				state.Need{ID: stall.ID, Kind: lead.BlockedTrain, Text: text, Since: stall.Boarded}, "train", stall.Machine,
			})
		}
	}
	if all || agent == "" {
		needs = append(needs, s.terminalNeeds()...)
	}
	for _, task := range picked {
		for _, need := range task.Needs {
			if all || need.Of == agent {
				needs = append(needs, Need{need, task.Name, task.Spawn.Machine})
			}
		}
	}
	slices.SortStableFunc(needs, func(a, b Need) int { return cmp.Compare(a.Since, b.Since) })
	return orEmpty(needs), err
}

// findNeed takes the number of a question of the lead's, or the start of an id.
func findNeed(typed string, needs []Need) (Need, error) {
	if i := slices.IndexFunc(needs, func(n Need) bool { return n.Number > 0 && strconv.Itoa(n.Number) == typed }); i >= 0 {
		return needs[i], nil
	}
	return byPrefix("need", typed, needs, func(n Need) string { return n.ID })
}

// explainOtherNeed improves on an error, if the id is that of a need for another verb.
func (s *Session) explainOtherNeed(typed string, unknown error) error {
	needs, _ := s.Needs(NeedsInput{All: true})
	switch need, err := findNeed(typed, needs); {
	case err != nil || need.Kind == lead.Approval:
		return unknown
	case need.Kind == lead.InTerminal:
		return errInTerminal(need)
	default:
		return fmt.Errorf("that is no command, but a %s: run %s", need.Kind, lead.HowToSettle(need.Need))
	}
}
