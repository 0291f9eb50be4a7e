package standing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// MaxText is the longest message or payload, in bytes.
const MaxText = tasks.MaxPrompt

// Calling returns the record that asks an agent for a run. The same id asks once.
func Calling(agent *Agent, by, id string, call state.Call) ledger.Draft {
	call.Name, call.Agent, call.Host = agent.Name, agent.Agent, agent.Host
	return ledger.Draft{Subject: state.RunPrefix + id, By: by, Payload: call, ID: id}
}

// Message asks an active agent for a run, on behalf of a person or an orchestrator.
func Message(l *ledger.Ledger, agent *Agent, by, text, key string) (*state.Run, error) {
	id := cmp.Or(ledger.KeyID(by, key), protocol.NewID())
	if first := FindRun(l, id); first != nil && (first.Agent != agent.Agent || first.Text != text) {
		return nil, ledger.KeyReused(key)
	} else if first != nil {
		return first, nil
	}
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("the message is empty")
	case agent.Mode == state.Killed:
		return nil, errors.New(agent.Name + " was killed, and runs no more")
	case agent.Mode != state.Active:
		return nil, fmt.Errorf("%s is %s: run `fleet standing resume %[1]s`", agent.Name, agent.Mode)
	}
	if err := protocol.CheckText("message", text, MaxText); err != nil {
		return nil, err
	}
	_, err := l.Write(Calling(agent, by, id, state.Call{Cause: state.ByMessage, From: by, Text: text}))
	return FindRun(l, id), err
}

// FindRun returns the run that has an id, or nil.
func FindRun(l *ledger.Ledger, id string) *state.Run {
	return state.RunOf(l.About(state.RunPrefix + id))
}

// Runs folds entries into runs, oldest first.
func Runs(entries []state.Entry) []*state.Run {
	return slices.SortedFunc(slices.Values(state.EachSubject(entries, state.RunOf)), byAge)
}

// Own returns those of some runs that are the agent's.
func (a *Agent) Own(runs []*state.Run) []*state.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *state.Run) bool { return run.Agent != a.Agent })
}

// LastRuns returns an agent's last runs, archived or not, oldest first. A count of 0 is all.
func LastRuns(l *ledger.Ledger, agent *Agent, count int) (runs []*state.Run) {
	if count == 0 {
		return agent.Own(Runs(l.History(state.RunPrefix)))
	}
	for entries, older := range l.Backwards(state.RunPrefix) {
		runs = append(runs, agent.Own(Runs(entries))...)
		slices.SortFunc(runs, byAge)
		runs = slices.CompactFunc(runs, func(a, b *state.Run) bool { return a.ID == b.ID })
		if runs = runs[max(0, len(runs)-count):]; len(runs) == count && runs[0].Created.Stamp() > older {
			break
		}
	}
	for i, run := range runs {
		runs[i] = cmp.Or(FindRun(l, run.ID), run) // its records may lie in several packs
	}
	return runs
}

func byAge(a, b *state.Run) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
}

const taskPrefix = "run-"

// TaskName returns the name of a run's task.
func TaskName(id string) string { return taskPrefix + id[:min(len(id), 12)] }

// NamesRun reports whether a task's name has the form that TaskName gives.
func NamesRun(task string) bool {
	return strings.HasPrefix(task, taskPrefix) && len(task) == len(taskPrefix)+12
}

// A Grant is a run, with the Definition that it began under.
type Grant struct {
	*state.Run
	Def definition.Definition
}

// GrantOf returns what a task may do, or nil if it is no standing agent's.
func GrantOf(l *ledger.Ledger, job state.Job) (*Grant, error) {
	if job.Role != state.StandingRole {
		return nil, nil
	}
	run := FindRun(l, job.Prompt)
	if run == nil || run.Start == nil || run.End != nil {
		return nil, errors.New("this run has ended: start another with `fleet standing run`")
	}
	for entry, revision := range state.Each[state.Edition](l.About(state.StandingPrefix + run.Name)) {
		if entry.ID == run.Start.Revision {
			d, err := definition.Parse(revision.Definition)
			return &Grant{run, d}, err
		}
	}
	return nil, errors.New("the Definition of " + run.Name + " is missing")
}

// Repo returns the repository that the run works in: its event's, if the
// Definition lists that one, and else the first.
func (g Grant) Repo() string {
	if len(g.Def.Repositories) == 0 {
		return ""
	}
	i := slices.IndexFunc(g.Def.Repositories, func(r string) bool { return RepoName(r) == RepoName(g.Repository) })
	return RepoName(g.Def.Repositories[max(0, i)])
}

// Retract takes back a gated command that a run no longer waits for.
func Retract(l *ledger.Ledger, gate, reason string) error {
	_, err := l.Write(ledger.Draft{
		Subject: state.GatePrefix + gate, By: state.ByNode, Payload: state.Denial{Reason: reason},
		ID: protocol.DerivedID("retract", gate),
	})
	return err
}
