package plan

import (
	"fmt"
	"slices"
	"strings"
)

// A world runs the planner with changes that are letters. A commit is named by
// what it holds: "abd" is a, b and d on the first base, and a digit is a commit
// from outside the train. "A" is another change with the same patch as "a".
type world struct {
	State
	// fails and cures are sets of letters: a commit fails if it holds every
	// letter of one of the first, and none of the second.
	fails    []string
	cures    string
	flakes   map[string]int // how often a commit is yet to fail for no reason
	broken   bool           // every check fails
	rejected []string
	rounds   int
	trace    []string
}

func newWorld() *world {
	return &world{State: State{Slots: 4, Batch: 64, Base: "0"}, flakes: map[string]int{}}
}

func (w *world) say(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf(format, args...))
}

func (w *world) board(letters string, approved bool) {
	for _, letter := range letters {
		w.Changes = append(w.Changes, Change{ID: string(letter), Approved: approved})
	}
}

func (w *world) remove(letters string) {
	w.Changes = slices.DeleteFunc(w.Changes, func(c Change) bool { return strings.Contains(letters, c.ID) })
}

func (w *world) edit(letters string, edit func(*Change)) {
	for i := range w.Changes {
		if strings.Contains(letters, w.Changes[i].ID) {
			edit(&w.Changes[i])
		}
	}
}

// act does what the planner says, until it says no more.
func (w *world) act() {
	for {
		stack := Stack{Base: w.Base}
		for _, id := range Lineup(&w.State) {
			stack.Cars = append(stack.Cars, Car{id, stack.Tip() + strings.ToLower(id)})
		}
		w.Stack = stack
		plan := Decide(&w.State)
		if len(plan.Land.Cars)+len(plan.Reject)+len(plan.Cancel)+len(plan.Start) == 0 {
			return
		}
		if len(plan.Land.Cars) > 0 {
			w.say("land %s%s", plan.Land.Tip(), w.flakyAmong(plan.Land))
			w.Land(plan.Land)
		}
		for _, stack := range plan.Reject {
			culprit := stack.Cars[len(stack.Cars)-1].Change
			w.say("reject %s", culprit)
			w.rejected = append(w.rejected, culprit)
			w.remove(culprit)
		}
		for _, id := range plan.Cancel {
			w.say("cancel %s", w.Runs[slices.IndexFunc(w.Runs, func(r Run) bool { return r.ID == id })].Tip())
			w.Cancel(id)
		}
		for _, stack := range plan.Start {
			w.say("check %s", stack.Tip())
			w.Start(stack)
		}
	}
}

func (w *world) flakyAmong(stack Stack) (note string) {
	for _, car := range stack.Cars {
		if w.Flaky[car.Change] {
			note += ", " + car.Change + " is flaky"
		}
	}
	return note
}

func (w *world) running() []Run {
	return slices.DeleteFunc(slices.Clone(w.Runs), func(r Run) bool { return r.Outcome != Running })
}

func (w *world) bad(commit string) bool {
	return !strings.ContainsAny(commit, w.cures) && slices.ContainsFunc(w.fails, func(letters string) bool {
		return !strings.ContainsFunc(letters, func(letter rune) bool { return !strings.ContainsRune(commit, letter) })
	})
}

func (w *world) finish(run Run) {
	if !slices.ContainsFunc(w.running(), func(r Run) bool { return r.ID == run.ID }) {
		return
	}
	outcome := Green
	if w.flakes[run.Tip()]--; w.broken || w.flakes[run.Tip()] >= 0 || w.bad(run.Tip()) {
		outcome = Red
	}
	w.say("%s %s", run.Tip(), outcome)
	w.End(run.ID, outcome)
}
