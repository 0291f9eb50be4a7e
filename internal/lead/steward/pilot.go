package steward

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// noticeQuote is how many bytes of a text a notice quotes.
const noticeQuote = 300

// A choice is auto-pilot's answer to a need, and what the chat is told of it.
type choice struct {
	answer state.Request
	notice string
}

// pilot answers for the person where they have allowed that, and reports whether
// it did. An operator asks first, so it has no auto-pilot.
func (a *attendant) pilot(b *lead.Board) (answered bool, problems error) {
	if !a.settings.On(home.LeadAutoPilot) || b.Office.Role != state.LeadRole {
		return false, nil
	}
	for _, work := range b.Work {
		for _, need := range work.Needs {
			if !work.Ours() || work.Answered(need) {
				continue
			}
			chosen, err := a.choose(work, need)
			if chosen != nil {
				err = a.answer(b.Office.Term, work, need, *chosen)
				answered = answered || err == nil
			}
			problems = errors.Join(problems, err)
		}
	}
	return answered, problems
}

// answer writes the notice first, so that no crash hides an answer.
func (a *attendant) answer(term state.Term, work *lead.Work, need state.Need, chosen choice) error {
	if err := lead.Notice(a.ledger, "pilot "+need.ID, state.AutoPilot, chosen.notice, need.ID); err != nil {
		return err
	}
	chosen.answer.Verb, chosen.answer.Target = state.Answer, need.ID
	_, _, err := tasks.Ask(a.ledger, tasks.Author{Name: state.AutoPilot, Term: term}, work.Name, chosen.answer, need.ID)
	return err
}

// choose returns nil if the need is not auto-pilot's to answer, or not yet.
func (a *attendant) choose(work *lead.Work, need state.Need) (*choice, error) {
	if advice := lead.Advice(need); advice != "" {
		notice := fmt.Sprintf("Auto-pilot answered %s. It asked %s, and got its own recommendation: %s",
			work.Name, lead.Quote(need.Text, noticeQuote), lead.Quote(advice, noticeQuote))
		return &choice{state.Request{Allow: true, Text: advice}, notice}, nil
	}
	if need.Kind != state.Plan || lead.Destructive(need) {
		return nil, nil
	}
	name := lead.PlanReviewer(need)
	if reviewer := a.ledger.Task(name); reviewer != nil {
		return verdictOf(reviewer, work.Name), nil
	}
	goalAndPlan := lead.Quote(work.Spawn.Prompt, 16<<10) + "\n\n" + lead.Quote(need.Text, 24<<10)
	job := state.Job{Repo: work.Spawn.Repo, Kind: state.Review, Brief: lead.PlanBrief, Prompt: goalAndPlan}
	_, _, err := tasks.Spawn(a.ledger, tasks.Author{Name: state.AutoPilot}, tasks.Order{Name: name, Job: job})
	return nil, err
}

// verdictOf returns nil with no verdict: the plan is then still the person's.
func verdictOf(reviewer *state.Task, worker string) *choice {
	i := slices.IndexFunc(reviewer.Reports, func(report state.Told) bool { return report.Result.IsVerdict() })
	if i < 0 {
		return nil
	}
	report := reviewer.Reports[i]
	reasons := report.Text
	for _, finding := range report.Findings {
		reasons += "\n" + finding.Line()
	}
	answer, did := state.Request{Allow: true}, "let it go ahead"
	if report.Result == state.Block {
		answer, did = state.Request{Text: fmt.Sprintf("%.*s", tasks.MaxSteer, reasons)}, "sent it back"
	}
	const notice = "Auto-pilot had the plan of %s reviewed by another agent, and %s: %s"
	return &choice{answer, fmt.Sprintf(notice, worker, did, lead.Quote(reasons, noticeQuote))}
}
