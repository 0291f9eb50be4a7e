// Package plan decides what a merge train checks, lands and rejects. It does no
// I/O and reads no clock: commits and changes are only names to it.
//
// A caller asks [Lineup] which changes to stack on the base, stacks them, asks
// [Decide] what to do, and tells the [State] what happened.
package plan

import (
	"maps"
	"slices"
)

// A Change is one that may land: it is neither held nor over.
type Change struct {
	ID       string
	Approved bool
	// Last means that nothing may be stacked on it, since it edits the settings
	// by which the changes after it are judged.
	Last bool
}

// A Car is a change, squashed to one commit on the car before it.
type Car struct{ Change, Commit string }

// A Stack is a row of cars on a commit that is, or was, the base.
type Stack struct {
	Base string
	Cars []Car
}

// at returns the commit that holds the first n cars.
func (s Stack) at(n int) string {
	if n == 0 {
		return s.Base
	}
	return s.Cars[n-1].Commit
}

// Tip returns the commit that holds every car.
func (s Stack) Tip() string { return s.at(len(s.Cars)) }

func (s Stack) prefix(n int) Stack { return Stack{s.Base, s.Cars[:n:n]} }

// index is the reverse of at, or -1.
func (s Stack) index(commit string) int {
	for n := range len(s.Cars) + 1 {
		if s.at(n) == commit {
			return n
		}
	}
	return -1
}

// Beyond returns the cars that follow a commit: none, if the stack lacks it.
func (s Stack) Beyond(commit string) []Car {
	if n := s.index(commit); n >= 0 {
		return s.Cars[n:]
	}
	return nil
}

// Holds reports whether a change is one of the cars.
func (s Stack) Holds(change string) bool {
	return slices.ContainsFunc(s.Cars, func(car Car) bool { return car.Change == change })
}

// An Outcome is how a check stands.
type Outcome string

// The outcomes of a check.
const (
	Running Outcome = "running"
	Green   Outcome = "passed"
	Red     Outcome = "failed"
)

// A Run is one check of a stack's tip. ID and Ended are the ticks at which it
// started and ended.
type Run struct {
	Stack
	ID, Ended int
	Outcome   Outcome
}

// State is all that the planner knows. The caller sets the fields up to Stack,
// and its methods keep the rest.
type State struct {
	Slots   int      // checks at once
	Batch   int      // cars in a stack
	Changes []Change // in the order of the queue
	Stack   Stack    // the latest lineup, less the changes that did not fit

	Base string
	Runs []Run // the finished ones are in the order in which they ended
	// Flaky holds the changes whose check failed, and then passed on the same commit.
	Flaky map[string]bool

	landed map[string]bool
	tick   int
}

// Reset starts over on a base that the train did not make. The caller cancels
// the checks that are running.
func (s *State) Reset(base string) { s.Base, s.Runs = base, nil }

// Start notes that a check began, and returns its id.
func (s *State) Start(stack Stack) int {
	s.tick++
	s.Runs = append(s.Runs, Run{Stack: stack, ID: s.tick, Outcome: Running})
	return s.tick
}

// Cancel forgets a check.
func (s *State) Cancel(id int) { s.drop(func(r Run) bool { return r.ID == id }) }

// End notes the outcome of a check. One that was forgotten changes nothing.
func (s *State) End(id int, outcome Outcome) {
	i := slices.IndexFunc(s.Runs, func(r Run) bool { return r.ID == id && r.Outcome == Running })
	if i < 0 {
		return
	}
	run := s.Runs[i]
	s.tick++
	run.Ended, run.Outcome = s.tick, outcome
	if outcome == Green && s.Fails(run.Tip()) > 0 {
		if run.Tip() == s.Base {
			s.acquit()
		} else if len(run.Cars) > 0 {
			s.Flaky = with(s.Flaky, run.Cars[len(run.Cars)-1].Change)
		}
	}
	s.Cancel(id)
	s.Runs = append(s.Runs, run)
}

// Land notes that the base moved to the tip of a stack that passed.
func (s *State) Land(stack Stack) {
	if s.Fails(s.Base) > 0 {
		s.acquit()
	}
	for _, car := range stack.Cars {
		s.landed = with(s.landed, car.Change)
	}
	s.Changes = slices.DeleteFunc(s.Changes, func(c Change) bool { return s.landed[c.ID] })
	s.Base = stack.Tip()
	s.tidy()
}

// Forget drops what is known of a change whose patch is no longer the same. The
// caller cancels the checks that hold it.
func (s *State) Forget(change string) { s.drop(func(r Run) bool { return r.Holds(change) }) }

// Doubt has a red base checked once more: its cause may have been the machine.
func (s *State) Doubt() {
	for s.Fails(s.Base) > 1 {
		i := slices.IndexFunc(s.Runs, func(r Run) bool { return r.Outcome == Red && r.Tip() == s.Base })
		s.Runs = slices.Delete(s.Runs, i, i+1)
	}
}

// Fails counts the checks of a commit that have failed since one last passed.
func (s *State) Fails(commit string) int { return s.tallies()[commit].fails }

// BaseIsRed reports whether the base failed its check, and then its rerun.
func (s *State) BaseIsRed() bool { return s.Fails(s.Base) >= tries }

// acquit forgets the failures that a red base may have caused.
func (s *State) acquit() { s.drop(func(r Run) bool { return r.Outcome == Red }) }

func (s *State) drop(unwanted func(Run) bool) { s.Runs = slices.DeleteFunc(s.Runs, unwanted) }

// tidy keeps the state in proportion to what is open.
func (s *State) tidy() {
	open, wanted := s.open(), map[string]bool{s.Base: true}
	for _, run := range s.Runs {
		unlanded := slices.ContainsFunc(run.Cars, func(car Car) bool { return !s.landed[car.Change] })
		if run.Outcome == Running || s.intact(run.Cars, open) && unlanded {
			for n := range len(run.Cars) + 1 {
				wanted[run.at(n)] = true
			}
		}
	}
	s.drop(func(r Run) bool { return !wanted[r.Tip()] })
	maps.DeleteFunc(s.landed, func(change string, _ bool) bool {
		return !slices.ContainsFunc(s.Runs, func(r Run) bool { return r.Holds(change) })
	})
}

func (s *State) open() map[string]Change {
	open := make(map[string]Change, len(s.Changes))
	for _, change := range s.Changes {
		open[change.ID] = change
	}
	return open
}

// intact reports whether each car has landed or still may.
func (s *State) intact(cars []Car, open map[string]Change) bool {
	return !slices.ContainsFunc(cars, func(car Car) bool { return open[car.Change].ID == "" && !s.landed[car.Change] })
}

func with(set map[string]bool, member string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[member] = true
	return set
}
