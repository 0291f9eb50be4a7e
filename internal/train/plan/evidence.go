package plan

import "slices"

// tries is how often a check must fail to be believed.
const tries = 2

// A tally is what the checks of one commit have shown.
type tally struct {
	running  bool
	passed   bool // the latest one to end did
	fails    int  // since one last passed
	failedAt int  // the tick of the first of those
}

func (t tally) covered() bool { return t.running || t.passed || t.fails > 0 }

// tallies leaves out the finished checks of changes that have gone: a branch that
// boards again can make the very same commit, and starts afresh.
func (s *State) tallies() map[string]tally {
	tallies, open := map[string]tally{}, s.open()
	for _, run := range s.Runs {
		if run.Outcome != Running && !s.intact(run.Cars, open) {
			continue
		}
		t := tallies[run.Tip()]
		switch run.Outcome {
		case Running:
			t.running = true
		case Green:
			t.passed, t.fails = true, 0
		case Red:
			t.passed, t.fails = false, t.fails+1
			if t.fails == 1 {
				t.failedAt = run.Ended
			}
		}
		tallies[run.Tip()] = t
	}
	return tallies
}

// An inquiry looks for the change at fault in a stack whose tip failed. It goes
// on in that stack even after the base has moved elsewhere, so its suspects
// hold up no one.
type inquiry struct {
	Stack
	cleared int // how many cars, from the first, are known to pass
}

func (q inquiry) suspects() []Car { return q.Cars[q.cleared:] }

// evidence is what follows from a state.
type evidence struct {
	*State
	changes   map[string]Change
	tally     map[string]tally
	inquiries []inquiry
	suspected map[string]bool
}

func (s *State) weigh() *evidence {
	e := &evidence{State: s, changes: s.open(), tally: s.tallies(), suspected: map[string]bool{}}
	if e.baseFails() {
		return e
	}
	for _, run := range s.Runs {
		if q, ok := e.inquire(run); ok {
			e.inquiries = append(e.inquiries, q)
			for _, car := range q.suspects() {
				e.suspected[car.Change] = true
			}
		}
	}
	return e
}

func (e *evidence) baseFails() bool { return e.tally[e.Base].fails > 0 }

// inquire narrows a failed run to the cars between its last green commit and
// the first red one after that. An inquiry never rests on the suspect of an
// earlier one, so no two can wait for each other.
func (e *evidence) inquire(run Run) (inquiry, bool) {
	if run.Outcome != Red {
		return inquiry{}, false
	}
	cleared := len(run.Cars)
	for cleared > 0 && !e.tally[run.at(cleared)].passed && run.at(cleared) != e.Base {
		cleared--
	}
	if cleared == len(run.Cars) || e.tally[run.at(cleared)].fails > 0 {
		return inquiry{}, false
	}
	failed := cleared + 1
	for failed < len(run.Cars) && e.tally[run.at(failed)].fails == 0 {
		failed++
	}
	q := inquiry{run.prefix(failed), cleared}
	return q, e.tally[q.Tip()].fails > 0 && e.intact(q.Cars, e.changes) && !e.anySuspect(q.Cars) && e.allOpen(q.suspects())
}

func (e *evidence) anySuspect(cars []Car) bool {
	return slices.ContainsFunc(cars, func(car Car) bool { return e.suspected[car.Change] })
}

func (e *evidence) allOpen(cars []Car) bool {
	return !slices.ContainsFunc(cars, func(car Car) bool { return e.changes[car.Change].ID == "" })
}

// approved counts the cars, from the first, that are open and approved.
func (e *evidence) approved(cars []Car) int {
	if n := slices.IndexFunc(cars, func(car Car) bool { return !e.changes[car.Change].Approved }); n >= 0 {
		return n
	}
	return len(cars)
}

// believed reports whether the one suspect of an inquiry has had its rerun.
func (e *evidence) believed(q inquiry) bool {
	return e.tally[q.Tip()].fails >= tries || e.Flaky[q.suspects()[0].Change]
}

// witnessed reports whether any check has passed that began after an inquiry's
// failure. Until one has, the fault may be a full disk or a service that is down.
func (e *evidence) witnessed(q inquiry) bool {
	return slices.ContainsFunc(e.Runs, func(r Run) bool { return r.Outcome == Green && r.ID > e.tally[q.Tip()].failedAt })
}

// proven reports whether an inquiry has found its culprit. The cars ahead must
// have landed: if one of them never does, the culprit may be innocent.
func (e *evidence) proven(q inquiry) bool {
	return len(q.suspects()) == 1 && e.believed(q) && e.tally[q.at(q.cleared)].passed && e.witnessed(q) &&
		!slices.ContainsFunc(q.Cars[:q.cleared], func(car Car) bool { return !e.landed[car.Change] })
}

// Suspects returns, for each change that is under suspicion, how many are with it.
func Suspects(s *State) map[string]int {
	counts := map[string]int{}
	for _, q := range s.weigh().inquiries {
		for _, car := range q.suspects() {
			counts[car.Change] = len(q.suspects())
		}
	}
	return counts
}
