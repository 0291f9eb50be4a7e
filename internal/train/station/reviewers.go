package station

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/yard"
)

func asTrain() tasks.Author { return tasks.Author{Name: state.ByTrain} }

// reviewers are tasks on the train's own machine, on the default profile.
type reviewers struct {
	ledger *ledger.Ledger
	yard   *yard.Yard
	device string
}

func (r reviewers) Start(ctx context.Context, change *state.Change, inspection state.Inspected, difference train.Difference) error {
	words, err := prompts.Load(r.ledger)
	if err = cmp.Or(err, r.yard.Lend(ctx, inspection.Reviewer(), difference.Commit)); err != nil {
		return err
	}
	job := state.Job{
		Repo: change.Repo, Kind: state.Review, Commit: difference.Commit,
		Prompt: r.assignment(words, change, inspection, difference),
	}
	order := tasks.Order{Name: inspection.Reviewer(), Job: job, On: r.device, Key: inspection.ID}
	if _, _, err := tasks.Spawn(r.ledger, asTrain(), order); err != nil {
		return fmt.Errorf("a review is needed (or set `review: false`), and the train %w", err)
	}
	return nil
}

func (r reviewers) Progress(inspection state.Inspected) train.Progress {
	task := r.ledger.Task(inspection.Reviewer())
	if task == nil {
		return train.Progress{}
	}
	none := func(why string) train.Progress {
		return train.Progress{Started: true, Verdict: &state.Verdict{Text: train.Brief(task.Name + ": " + why)}}
	}
	if !task.Inspects() || task.Spawn.Key != ledger.KeyID(state.ByTrain, inspection.ID) {
		return none("it is not the train's reviewer")
	}
	for _, asked := range task.Requests {
		if !asked.FromPerson && (asked.Instructs() || asked.Verb == state.Answer) {
			return none("it was instructed by " + asked.By)
		}
	}
	for _, report := range task.Reports {
		if report.Outcome == state.Finished && report.Result.IsVerdict() {
			return train.Progress{
				Started: true,
				Verdict: &state.Verdict{Result: report.Result, Text: report.Text, Findings: report.Findings},
			}
		}
	}
	switch {
	case !task.Open():
		return none(cmp.Or(task.Reason, string(task.State)))
	case !tasks.Online()[task.Spawn.Host] && task.Spawn.Host != r.device: // the train has moved
		return none("it is on " + task.Spawn.Machine + ", which is out of reach")
	case task.State == state.Queued || task.State == state.Parked:
		return train.Progress{Started: true, Waits: strings.TrimSuffix("is "+string(task.State)+": "+task.Reason, ": ")}
	}
	return train.Progress{Started: true}
}

// dismiss stops one of this machine's reviewers once no change waits for it, and
// then cleans it away. Its transcript stays.
func (s *Station) dismiss(ctx context.Context, l *ledger.Ledger, task *state.Task) (err error) {
	if task == nil || !task.Inspects() || task.Spawn.Host != s.device || task.Cleaned {
		return nil
	}
	for _, branch := range state.Branches(l.Entries(state.RepoPrefix(task.Spawn.Repo))) {
		all := branch.Inspections
		if len(all) > 0 && all[len(all)-1].Reviewer() == task.Name && all[len(all)-1].Verdict == nil && branch.Open() {
			return nil
		}
	}
	if !task.Ended() {
		_, _, err = tasks.Ask(l, asTrain(), task.Name, state.Request{Verb: state.Stop}, "dismiss")
		return err
	}
	if repo, err := repos.Find(s.home, task.Spawn.Repo); err == nil {
		_ = yard.Reclaim(ctx, repo.Path, task.Name) // a ref that stays does no harm
	}
	_, _, err = tasks.Ask(l, asTrain(), task.Name, state.Request{Verb: state.Clean}, "clean")
	return err
}
