package state

import (
	"cmp"
	"iter"
	"time"
)

// An Occupation is what a span of time went on.
type Occupation string

// The occupations.
const (
	AtWork   Occupation = "working"
	OnHold   Occupation = "waiting" // for a slot, an answer or a limit to lift
	InReview Occupation = "review"
	InCheck  Occupation = "check"
)

// A Span lies between two records, by the clock of the machine that wrote them.
type Span struct {
	Doer
	Occupation Occupation `json:"occupation"`
	From       time.Time  `json:"from"`
	// To is zero while it lasts.
	To time.Time `json:"to,omitzero"`
	// Host is the device of the task that it is a span of.
	Host string `json:"-"`
}

// Spans yields every span that lasts beyond some time, and a few older ones, in no
// order. The train's reviewers have none of their own: a review is a span of the
// change's writer.
func (a *Activity) Spans(since time.Time) iter.Seq[Span] {
	return func(yield func(Span) bool) { a.spans(since, yield) }
}

func (a *Activity) spans(since time.Time, yield func(Span) bool) {
	for _, t := range a.trails.since(since) {
		if t.host != "" && !t.inspects && !t.spans(a.doer(t), yield) {
			return
		}
	}
	for id, p := range a.passages.since(since) {
		if !p.checkBegan.IsZero() && !yield(a.SpanOfChange(id, InCheck, p.checkBegan, p.checkEnded)) {
			return
		}
	}
	for _, r := range a.reviews.since(since) {
		if p := a.passages.byID[r.change]; p != nil && !yield(a.SpanOfChange(r.change, InReview, r.began, cmp.Or(r.ended, p.ended))) {
			return
		}
	}
}

// SpanOfChange returns a span of whoever wrote a change.
func (a *Activity) SpanOfChange(id string, occupation Occupation, from, to time.Time) Span {
	span := Span{Occupation: occupation, From: from, To: to}
	if p := a.passages.byID[id]; p != nil {
		span.Agent = p.branch
		if writer := a.trails.byID[p.task]; writer != nil {
			span.Doer = writer.Doer
		}
	}
	return span
}

func (t *trail) spans(doer Doer, yield func(Span) bool) bool {
	open := Span{Doer: doer, Occupation: OnHold, From: t.asked, Host: t.host}
	for _, step := range t.steps {
		next := occupationIn(step.phase)
		if step.device != t.host || next == open.Occupation {
			continue
		}
		open.To = step.at
		if open.Occupation != "" && !yield(open) {
			return false
		}
		open.Occupation, open.From, open.To = next, step.at, time.Time{}
	}
	return open.Occupation == "" || yield(open)
}

func occupationIn(phase Phase) Occupation {
	switch phase {
	case Running:
		return AtWork
	case Queued, Waiting, Parked:
		return OnHold
	default:
		return ""
	}
}
