package station

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// blocksBeforeRedo is how many reviews may block a task on another profile.
const blocksBeforeRedo = 2

// tendWriter boards a task of this machine that is ready, or sends it what the
// train found. Both follow from the records alone, and carry a retry key.
func (s *Station) tendWriter(l *ledger.Ledger, task *state.Task) error {
	repo := task.Spawn.Repo
	branch := queue.Branch(l, repo, task.Branch)
	if id, boarding := task.Offer(branch); id != "" {
		if queue.Host(l, repo).Epoch == 0 {
			if _, err := queue.Move(l, state.ByTrain, repo, s.device, home.Machine(), ""); err != nil {
				return err
			}
		}
		return queue.Board(l, task.Name, id, boarding)
	}
	if branch == nil || task.Cleaned || task.CalledOff() {
		return nil
	}
	change := branch.Latest()
	key := queue.ReturnKey(change)
	if change.TaskID != task.ID || !change.Returns() || task.Request(ledger.KeyID(state.ByTrain, key)) != nil {
		return nil
	}
	words, err := prompts.Load(l)
	if err != nil {
		return err
	}
	request := state.Request{Verb: state.Steer, Text: feedback(words, *change.Ending)}
	if profile, due := redo(l, task, change); due {
		request = state.Request{Verb: state.Switch, Profile: profile, Text: words.Render("train.redo", nil) + "\n\n" + request.Text}
	}
	request.Text = clip(request.Text, tasks.MaxSteer-100)
	_, _, err = tasks.Ask(l, asTrain(), task.Name, request, key)
	return err
}

func feedback(words prompts.Set, ending state.Ending) string {
	const longest = 16 << 10
	values := prompts.Values{"base": ending.Base, "reason": train.Brief(ending.Reason)}
	switch ending.Cause {
	case state.FailedCheck:
		values["log"] = quote(train.LastLines(ending.Log, longest/2), longest)
		return words.Render("train.check", values)
	case state.BlockedReview:
		return words.Render("train.review", prompts.Values{"findings": findings(ending.Reason, ending.Findings, longest)})
	case state.Conflict:
		return words.Render("train.conflict", values)
	default:
		return words.Render("train.unfit", values)
	}
}

// redo returns the default profile, if it is time for that to take the task over.
func redo(l *ledger.Ledger, task *state.Task, change *state.Change) (state.Profile, bool) {
	if change.Ending.Cause != state.BlockedReview || change.Blocks() < blocksBeforeRedo {
		return state.Profile{}, false
	}
	standard, err := tasks.Profile(tasks.DefaultProfile)
	hosts, hostsErr := tasks.Hosts(l)
	if cmp.Or(err, hostsErr) != nil || len(hosts) == 0 || !hosts[0].Self {
		return standard, false
	}
	// With no default tool, a task that named only its own tool is on no other profile.
	if standard.Tool == "" && task.Spawn.ProfileName == "" {
		standard.Tool = task.Tool
	}
	standard, offered := hosts[0].Fit(standard)
	redone := slices.ContainsFunc(task.Requests, func(a state.Asked) bool { return a.Verb == state.Switch && a.By == state.ByTrain })
	return standard, offered && !redone && standard != task.Profile
}
