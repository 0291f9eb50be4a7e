package state

import (
	"iter"
	"time"
)

// A Charge is what one step of a task used.
type Charge struct {
	Doer
	Tool          string
	At            time.Time
	Nanos, Tokens int64
}

// Charges yields what has been used from some time on, in no order.
func (a *Activity) Charges(since time.Time) iter.Seq[Charge] {
	return func(yield func(Charge) bool) {
		for _, t := range a.trails.since(since) {
			var nanos, tokens int64
			for _, step := range t.steps {
				if step.device != t.host || step.nanos <= nanos && step.tokens <= tokens {
					continue
				}
				if !step.at.Before(since) && !yield(Charge{a.doer(t), step.tool, step.at, max(0, step.nanos-nanos), max(0, step.tokens-tokens)}) {
					return
				}
				nanos, tokens = max(nanos, step.nanos), max(tokens, step.tokens)
			}
		}
	}
}
