package standing

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

const killed = "it was killed"

var author = tasks.Author{Name: "standing"}

// A host takes the runs of one name a step further. Each step is safe to repeat
// after a crash.
type host struct {
	l        *ledger.Ledger
	agent    *Agent // nil if it is not here
	settings home.Settings
	now      time.Time
}

func (h host) advance(runs []*state.Run) (again time.Time, err error) {
	open := slices.DeleteFunc(slices.Clone(runs), func(r *state.Run) bool { return r.End != nil })
	if i := slices.IndexFunc(open, func(r *state.Run) bool { return r.Start != nil }); i >= 0 {
		return h.follow(open[i])
	}
	// A person does not wait behind a burst of events.
	slices.SortStableFunc(open, func(a, b *state.Run) int { return rank(a) - rank(b) })
	for _, run := range open {
		if h.early(run) {
			continue
		}
		if h.gone(run) {
			err = errors.Join(err, h.end(run, state.RunEnd{Failure: killed}))
			continue
		} else if h.agent.Mode != state.Active {
			break
		}
		_, refusal := Account{h.l, h.settings, &Grant{run, h.agent.Def}}.Left(h.now)
		refusal = cmp.Or(h.agent.Unreadable, refusal)
		switch {
		case refusal == nil:
			return again, errors.Join(err, note(h.l, run.ID, state.RunStart{Revision: h.agent.RevisionID, Number: h.agent.Number}))
		case run.Cause == state.ByWebhook: // no one will send it again, so it waits for the next day
			return again, errors.Join(err, h.tell(run, "holds its events, as "+refusal.Error()))
		}
		err = errors.Join(err, h.end(run, state.RunEnd{Failure: refusal.Error()}))
	}
	return again, err
}

func rank(run *state.Run) int {
	if run.Cause == state.ByWebhook {
		return 1
	}
	return 0
}

// early reports whether a run has arrived before its agent. A deleted agent of the same name may be here.
func (h host) early(run *state.Run) bool {
	names := func(e state.Entry) bool { return e.Fields.Get("agent") == run.Agent }
	return h.agent == nil || h.agent.Agent != run.Agent && !slices.ContainsFunc(h.l.About(state.StandingPrefix+run.Name), names)
}

func (h host) gone(run *state.Run) bool {
	return h.agent == nil || h.agent.Agent != run.Agent || h.agent.Mode == state.Killed || h.agent.Mode == state.Deleted
}

func (h host) follow(run *state.Run) (again time.Time, err error) {
	task := h.l.Task(TaskName(run.ID))
	if task == nil {
		return h.spawn(run)
	}
	end := state.RunEnd{Nanos: task.CostNanos}
	if len(task.Reports) > 0 && task.State == state.Done {
		end.Answer = task.Reports[len(task.Reports)-1].Text
	}
	switch {
	case h.gone(run) && task.Open():
		return again, ask(h.l, task, state.Stop)
	case !task.AtRest() || !task.State.Closed() && task.State != state.Idle:
		return again, nil
	case h.gone(run) && task.State != state.Done:
		end.Failure = killed
	case task.State != state.Done:
		end.Failure = cmp.Or(task.Reason, "it is "+string(task.State))
	}
	if err := h.end(run, end); err != nil {
		return again, err
	}
	if !task.Ended() { // the runner asks whether to resume it
		return again, ask(h.l, task, state.Stop)
	}
	return again, ask(h.l, task, state.Clean)
}

// ask makes a request of a run's task, once.
func ask(l *ledger.Ledger, task *state.Task, verb state.Verb) error {
	_, _, err := tasks.Ask(l, author, task.Name, state.Request{Verb: verb}, string(verb)+" "+task.Spawn.Prompt)
	return err
}

// cleanStopped frees the worktree of a run that has failed. That had to wait for
// its task to stop.
func cleanStopped(l *ledger.Ledger, name, device string) error {
	task := l.Task(name)
	if task == nil || task.Spawn.Role != state.StandingRole || task.Spawn.Host != device || task.Cleaned || !task.Ended() {
		return nil
	}
	if run := FindRun(l, task.Spawn.Prompt); run == nil || run.End == nil {
		return nil
	}
	return ask(l, task, state.Clean)
}

func (h host) spawn(run *state.Run) (again time.Time, err error) {
	if h.gone(run) {
		return again, h.end(run, state.RunEnd{Failure: killed})
	}
	job := state.Job{Kind: state.Read, Role: state.StandingRole, Brief: briefFor(run.Cause), Prompt: run.ID}
	grant, err := GrantOf(h.l, job)
	if err == nil {
		job.Repo, job.Model = grant.Repo(), grant.Def.Model
		_, _, err = tasks.Spawn(h.l, author, tasks.Order{Name: TaskName(run.ID), Job: job, On: run.Host, Key: run.ID})
	}
	if err == nil {
		return again, nil
	}
	offer, offered := ledger.Posted[state.Offer](h.l, run.Host, run.Host)
	if errors.Is(err, tasks.ErrNoFit) && (!offered || offer.Probing) {
		return h.now.Add(250 * time.Millisecond), nil // the node is still looking for its tools
	}
	return again, h.end(run, state.RunEnd{Failure: err.Error()})
}

// briefFor returns the id of the prompt that opens a run.
func briefFor(cause state.Prompting) string {
	switch cause {
	case state.ByMessage:
		return "standing.message"
	case state.ByCron:
		return "standing.cron"
	case state.ByWebhook:
		return "standing.webhook"
	default:
		return "standing.mention"
	}
}

func (h host) end(run *state.Run, end state.RunEnd) (err error) {
	switch {
	case h.gone(run):
	case end.Failure != "":
		err = h.tell(run, "failed: "+lead.Quote(end.Failure, 300))
	case run.Cause == state.ByCron && end.Answer != "":
		err = lead.Notice(h.l, "run "+run.ID, "standing", run.Name+" says: "+lead.Quote(end.Answer, 4000), run.Name)
	}
	return cmp.Or(note(h.l, run.ID, end), err)
}

// tell puts a trouble in the chat, once a day.
func (h host) tell(run *state.Run, trouble string) error {
	return lead.Notice(h.l, run.Agent+dayOf(h.now)+trouble, "standing", "The standing agent "+run.Name+" "+trouble, run.Name)
}

// note records one step of a run, once.
func note(l *ledger.Ledger, id string, step state.Payload) error {
	_, err := l.Write(ledger.Draft{
		Subject: state.RunPrefix + id, By: state.ByNode, Payload: step,
		ID: protocol.DerivedID(step.RecordKind(), id),
	})
	return err
}
