package plan

// slots hands out the free slots, the most telling check first.
type slots struct {
	*evidence
	free    int
	started []Stack
}

// start checks a stack's tip, unless that is being checked or no slot is free.
func (s *slots) start(stack Stack) {
	if t := s.tally[stack.Tip()]; s.free > 0 && !t.running {
		t.running = true
		s.tally[stack.Tip()] = t
		s.started = append(s.started, stack)
		s.free--
	}
}

// cureBase reruns a base that failed, and tries the lineup, which may mend it.
func (s *slots) cureBase() {
	if s.tally[s.Base].fails < tries {
		s.start(Stack{Base: s.Base})
	}
	if !s.tally[s.Stack.Tip()].covered() {
		s.start(s.Stack)
	}
}

func (s *slots) fill() {
	// Two prefixes can land: the approved one now, and the whole once it is.
	var ends []int
	for _, n := range []int{s.approved(s.Stack.Cars), len(s.Stack.Cars)} {
		if n > 0 && !s.tally[s.Stack.at(n)].covered() {
			ends = append(ends, n)
		}
	}
	// However much there is to narrow down, the other changes go on.
	kept := 0
	if len(ends) > 0 && s.Slots > 1 && s.free > 0 {
		kept = 1
	}
	s.free -= kept
	for _, q := range s.inquiries {
		s.narrow(q)
	}
	s.free += kept
	for _, n := range ends {
		s.start(s.Stack.prefix(n))
	}
	for _, q := range s.inquiries {
		if len(q.suspects()) == 1 && !s.witnessed(q) {
			s.start(q.prefix(q.cleared))
		}
	}
	// What is left prepares for a failure in the part that is new.
	if len(ends) > 0 {
		from := ends[0] - 1
		for from > 0 && !s.tally[s.Stack.at(from)].covered() {
			from--
		}
		s.spread(s.Stack, from)
	}
}

func (s *slots) narrow(q inquiry) {
	if len(q.suspects()) > 1 {
		s.spread(q.Stack, q.cleared)
		return
	}
	if !s.believed(q) {
		s.start(q.Stack)
	}
	if !s.tally[q.at(q.cleared)].passed {
		s.start(q.prefix(q.cleared))
	}
}

// spread checks prefixes of a stack that are longer than from, placed so that
// the longest row of cars with no check between them is as short as can be.
func (s *slots) spread(stack Stack, from int) {
	type gap struct{ from, length, parts int }
	var gaps []*gap
	for n := from + 1; n <= len(stack.Cars); n++ {
		if n == len(stack.Cars) || s.tally[stack.at(n)].covered() {
			gaps = append(gaps, &gap{from, n - from, 1})
			from = n
		}
	}
	for range s.free {
		var widest *gap
		for _, g := range gaps {
			if g.parts < g.length && (widest == nil || g.length*widest.parts > widest.length*g.parts) {
				widest = g
			}
		}
		if widest != nil {
			widest.parts++
		}
	}
	for _, g := range gaps {
		for part := 1; part < g.parts; part++ {
			s.start(stack.prefix(g.from + g.length*part/g.parts))
		}
	}
}
