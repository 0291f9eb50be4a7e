package steward

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// pilot answers for the person where they have allowed that, and reports whether
// it did. An operator asks first, so it has no auto-pilot.
func (d *desk) pilot(b *lead.Board) (answered bool, err error) {
	if !d.settings.On(home.LeadAutoPilot) || b.Office.Role != state.LeadRole {
		return false, nil
	}
	author := tasks.Author{Name: state.AutoPilot, Term: b.Office.Term}
	for _, work := range b.Work {
		for _, need := range work.Needs {
			if !work.Ours() || work.Answered(need) {
				continue
			}
			answer, said, choiceErr := d.choose(author, work, need)
			if choiceErr == nil && said != "" {
				// The notice comes first, so that no crash hides an answer.
				if choiceErr = lead.Notice(d.ledger, "pilot "+need.ID, state.AutoPilot, said, need.ID); choiceErr == nil {
					answer.Verb, answer.Target = state.Answer, need.ID
					_, _, choiceErr = tasks.Ask(d.ledger, author, work.Name, answer, need.ID)
				}
				answered = answered || choiceErr == nil
			}
			err = errors.Join(err, choiceErr)
		}
	}
	return answered, err
}

// choose returns the answer to a need, and what to say of it, or nothing to say if
// the need is not auto-pilot's to answer, or not yet.
func (d *desk) choose(author tasks.Author, work *lead.Work, need state.Need) (answer state.Request, said string, err error) {
	const excerpt = 300
	if advice := lead.Advice(need); advice != "" {
		said = fmt.Sprintf("Auto-pilot answered %s. It asked %s, and got its own recommendation: %s", work.Name, lead.Quote(need.Text, excerpt), lead.Quote(advice, excerpt))
		return state.Request{Allow: true, Text: advice}, said, nil
	} else if need.Kind != state.Plan || lead.Destructive(need) {
		return answer, "", nil
	}
	name := lead.PlanReviewer(need)
	reviewer := d.ledger.Task(name)
	if reviewer == nil {
		job := state.Job{Repo: work.Spawn.Repo, Kind: state.Review, Brief: lead.PlanBrief, Prompt: lead.Quote(work.Spawn.Prompt, 16<<10) + "\n\n" + lead.Quote(need.Text, 24<<10)}
		_, _, err = tasks.Spawn(d.ledger, tasks.Author{Name: author.Name}, tasks.Order{Name: name, Job: job})
		return answer, "", err
	}
	for _, report := range reviewer.Reports {
		reasons := report.Text
		for _, finding := range report.Findings {
			reasons += "\n" + strings.TrimSpace(finding.Where+" "+finding.Text)
		}
		switch report.Result {
		case state.Approve:
			return state.Request{Allow: true}, fmt.Sprintf("Auto-pilot had the plan of %s reviewed by another agent, and let it go ahead: %s", work.Name, lead.Quote(reasons, excerpt)), nil
		case state.Block:
			return state.Request{Text: fmt.Sprintf("%.*s", tasks.MaxSteer, reasons)}, fmt.Sprintf("Auto-pilot had the plan of %s reviewed by another agent, and sent it back: %s", work.Name, lead.Quote(reasons, excerpt)), nil
		default: // with no verdict, the plan is still the person's
		}
	}
	return answer, "", nil
}
