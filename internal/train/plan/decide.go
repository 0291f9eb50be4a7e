package plan

import "slices"

// A Plan is what to do next. After a landing or a rejection, ask again.
type Plan struct {
	// Land, if it has cars, is on the base, and its tip has passed.
	Land Stack
	// Reject holds stacks whose last car is at fault.
	Reject []Stack
	Cancel []int
	Start  []Stack
}

// Decide returns what to do next. It changes nothing.
func Decide(s *State) Plan {
	e := s.weigh()
	if cars := e.longestGreen(); len(cars) > 0 {
		return Plan{Land: Stack{s.Base, cars}}
	}
	var plan Plan
	for _, q := range e.inquiries {
		if e.proven(q) {
			plan.Reject = append(plan.Reject, q.Stack)
		}
	}
	if len(plan.Reject) > 0 {
		return plan
	}
	slots := &slots{evidence: e, free: s.Slots}
	for _, run := range s.Runs {
		if run.Outcome != Running {
			continue
		}
		if e.useful(run) {
			slots.free--
		} else {
			plan.Cancel = append(plan.Cancel, run.ID)
			t := e.tally[run.Tip()]
			t.running = false
			e.tally[run.Tip()] = t
		}
	}
	if e.baseFails() {
		slots.cureBase()
	} else {
		slots.fill()
	}
	plan.Start = slots.started
	return plan
}

func (e *evidence) longestGreen() (longest []Car) {
	for _, run := range e.Runs {
		if cars := run.Beyond(e.Base); e.tally[run.Tip()].passed && len(cars) > len(longest) && e.approved(cars) == len(cars) {
			longest = cars
		}
	}
	return longest
}

// useful reports whether a check could still land something, or tell something.
func (e *evidence) useful(run Run) bool {
	if slices.ContainsFunc(e.inquiries, func(q inquiry) bool { return q.index(run.Tip()) >= q.cleared }) {
		return true
	}
	if run.Tip() == e.Base {
		return e.baseFails()
	}
	cars := run.Beyond(e.Base)
	return len(cars) > 0 && e.allOpen(cars) && !e.anySuspect(cars)
}
