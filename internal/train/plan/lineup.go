package plan

import (
	"cmp"
	"slices"
)

// Lineup returns the changes to stack on the base, in order.
//
// Approved changes go first, so a slow review holds up no one. Otherwise the
// order of the last stack stands, so the checks that are running stay of use.
func Lineup(s *State) (lineup []string) {
	e := s.weigh()
	place := map[string]int{}
	for i, car := range s.Stack.Cars {
		place[car.Change] = i - len(s.Stack.Cars)
	}
	changes := slices.DeleteFunc(slices.Clone(s.Changes), func(c Change) bool { return e.suspected[c.ID] })
	if e.baseFails() {
		// Any one of them may be the cure, which another might mask.
		if i := slices.IndexFunc(changes, e.untriedAlone); i >= 0 {
			return []string{changes[i].ID}
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(place[a.ID], place[b.ID]))
	})
	for _, change := range changes {
		lineup = append(lineup, change.ID)
		if change.Last || len(lineup) == s.Batch {
			break
		}
	}
	return lineup
}

func rank(change Change) int {
	if change.Approved {
		return 0
	}
	return 1
}

func (e *evidence) untriedAlone(change Change) bool {
	return !slices.ContainsFunc(e.Runs, func(run Run) bool {
		cars := run.Beyond(e.Base)
		return len(cars) == 1 && cars[0].Change == change.ID
	})
}
