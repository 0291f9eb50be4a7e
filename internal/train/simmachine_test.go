package train

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/protocol"
)

// A machine is every part of one train. Its records, its reviewers and what it
// has seen land outlast a crash.
type machine struct {
	*world
	train      *Train
	entries    []state.Entry
	folded     []*state.Branch
	everLanded map[string]string
	reviews    map[string]*simReview
	checks     []*simCheck
	posted     state.TrainStatus
}

type simReview struct {
	patch   string
	verdict *state.Verdict
}

type simCheck struct {
	commit string
	report func(Result)
}

type simChecker struct{ *machine }

func (c simChecker) Start(trial Trial, report func(Result)) func() {
	c.say("check %s", trial.Commit)
	check := &simCheck{trial.Commit, report}
	c.checks = append(c.checks, check)
	return func() {
		if !c.chance(0.2) { // a check that is cancelled may still report
			c.checks = slices.DeleteFunc(c.checks, func(other *simCheck) bool { return other == check })
		}
	}
}

func (m *machine) Start(_ context.Context, _ *state.Change, inspection state.Inspected, difference Difference) error {
	return m.effect("review "+difference.Commit, func() error {
		if m.reviews[inspection.ID] != nil {
			m.fail("a second reviewer for %s", inspection.ID)
		}
		m.reviews[inspection.ID] = &simReview{patch: difference.Commit}
		return nil
	})
}

func (m *machine) Progress(inspection state.Inspected) Progress {
	review := m.reviews[inspection.ID]
	if review == nil {
		return Progress{}
	}
	if edits := m.edits(review.patch); review.verdict == nil && m.chance(0.3) {
		switch review.verdict = (&state.Verdict{Result: state.Block}); {
		case m.chance(m.faults):
			review.verdict.Result = ""
		case !edits.has("ugly"):
			review.verdict.Result, m.approved[fmt.Sprint(edits)] = state.Approve, true
		}
	}
	return Progress{Started: true, Verdict: review.verdict}
}

func (m *machine) Host() state.TrainHost { return state.TrainHost{Epoch: 1} }

func (m *machine) Branches() []*state.Branch {
	if m.folded == nil {
		m.folded = state.Branches(m.entries)
	}
	return m.folded
}

func (m *machine) Branch(name string) *state.Branch {
	if i := slices.IndexFunc(m.Branches(), func(b *state.Branch) bool { return b.Name == name }); i >= 0 {
		return m.folded[i]
	}
	return nil
}

func (m *machine) record(branch string, payload state.Payload) {
	record := protocol.Record{Kind: payload.RecordKind(), ID: fmt.Sprintf("%016x", m.random.Uint64()), By: "person", Fields: state.Encode(payload)}
	m.entries, m.folded = append(m.entries, state.Entry{Record: record, Subject: state.BranchSubject("", branch)}), nil
}

func (m *machine) Write(branch string, payload state.Payload) error {
	return m.effect(fmt.Sprintf("write %s %T%+[2]v", branch, payload), func() error {
		m.record(branch, payload)
		ending, ok := payload.(state.Ending)
		if ok && ending.Cause == "" && ending.Reason == "" && m.commits[ending.Commit].change != ending.Head {
			m.fail("%s is said to have landed as %s", ending.Head, ending.Commit)
		}
		if ok && ending.Cause == state.FailedCheck && m.flakes == 0 && (!m.commits[ending.Checked].tree.fails() || m.commits[m.commits[ending.Checked].parent].tree.fails()) {
			m.fail("%s is blamed for what it did not break", ending.Head)
		}
		return nil
	})
}

func (m *machine) NoteMove(state.BaseMove) error { return nil }

func (m *machine) Post(status state.TrainStatus) error {
	m.posted = status
	return nil
}

// step ends some checks, and steps the train, starting it if need be.
func (m *machine) step() {
	defer func() {
		if cause := recover(); cause == (crash{}) {
			m.train, m.checks = nil, nil
		} else if cause != nil {
			panic(cause)
		}
	}()
	m.checks = slices.DeleteFunc(m.checks, func(check *simCheck) bool {
		result := Result{Outcome: plan.Green}
		switch {
		case m.chance(0.4):
			return false
		case m.chance(m.faults):
			result = Result{Err: errFault}
		case m.commits[check.commit].tree.fails():
			result.Outcome = plan.Red
		case m.seed%2 == 0 && m.chance(2*m.faults):
			result.Outcome = plan.Red
			m.flakes++
		default:
			m.passed[check.commit] = true
		}
		m.say("%s %s %v", check.commit, result.Outcome, result.Err)
		check.report(result)
		return true
	})
	if m.train == nil {
		m.train = New(Parts{
			Base: "main", Repo: m, Checker: simChecker{m}, Records: m, Reviewers: m,
			Connect: func(context.Context) (Forge, error) { return m, nil }, Now: func() time.Time { return m.now }, Wake: func() {},
		})
	}
	for eager := 0; ; eager++ {
		if wait, busy := m.train.Step(context.Background()); !busy || wait > 0 {
			m.checkProgress()
			return
		} else if eager > 200 {
			m.fail("the train spins")
		}
	}
}

// checkProgress fails a train that sits idle beside changes which could land.
func (m *machine) checkProgress() {
	t := m.train
	if t.trouble == nil && !t.burst.lasts(m.now) && len(m.checks) == 0 && len(t.plan.Changes) > 0 && !t.plan.BaseIsRed() &&
		!slices.ContainsFunc(t.plan.Changes, func(c plan.Change) bool { return !c.Approved }) {
		m.fail("the train has stalled: %+v", m.posted)
	}
}
