package aged

import (
	"fmt"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

var profiles = []state.Profile{{Tool: "claude-code", Model: "opus"}, {Tool: "claude-code", Model: "sonnet"}, {Tool: "codex", Model: "gpt-5"}}

// A task is a story that its host tells.
type task struct {
	*story
	id          string
	status      state.Status
	seq, orders int
}

func startTask(c *clock, name string, host signer, by string, spawn state.Spawn) *task {
	t := &task{story: &story{clock: c, subject: state.TaskSubject(name)}}
	spawn.Host, spawn.Machine, spawn.Profile = host.Device, host.Name, pick(c.dice, profiles)
	t.id = t.add(by, spawn)
	t.status = state.Status{Profile: spawn.Profile, Attempt: c.id(), Session: c.commit(), Base: c.commit(), Worktree: "/home/dev/worktrees/" + name}
	if spawn.Kind == state.Write {
		t.status.Branch = branchOf(name)
	}
	t.step(state.Running, state.Progress{Settled: []string{t.id}})
	return t
}

func branchOf(task string) string { return "fleet/" + task }

func (t *task) step(phase state.Phase, progress state.Progress) {
	used := 2000 + int64(t.ExpFloat64()*80_000)
	t.status.Meter = state.Meter{Tokens: t.status.Tokens + used, CostNanos: t.status.CostNanos + used*4000, ContextTokens: min(used, 190_000), ContextWindow: 200_000}
	t.seq, t.status.State = t.seq+1, phase
	progress.Task, progress.Seq, progress.Status = t.id, t.seq, t.status
	t.add("node", progress)
}

func (t *task) ask(request state.Request) string {
	t.orders++
	request.Task, request.Order, request.FromPerson = t.id, t.orders, true
	return t.add(state.Person, request)
}

// finish gives it a few steers, and an end.
func (t *task) finish(result state.Result) {
	report := state.Report{ID: t.dice.id(), For: []string{t.id}, Outcome: state.Finished, Result: result, Text: t.text(300)}
	for t.percent(25) {
		steer := t.ask(state.Request{Verb: state.Steer, Text: t.text(150)})
		t.step(state.Running, state.Progress{Settled: []string{steer}, Receipts: []state.Receipt{{For: steer, State: state.Delivered}}})
		t.step(state.Running, state.Progress{Receipts: []state.Receipt{{For: steer, State: state.Acknowledged, Detail: t.line()}}})
		report.For = append(report.For, steer)
	}
	var settled string
	phase := state.Done
	switch {
	case result != "":
		settled = t.add("node", state.Statement{Task: t.id, Attempt: t.status.Attempt, Order: 1, Result: result, Text: report.Text})
	case t.percent(50):
		phase, report.Outcome, settled = state.Stopped, state.Interrupted, t.ask(state.Request{Verb: state.Stop})
	default:
		phase, report.Outcome, settled, t.status.Reason = state.Failed, state.ModelError, t.id, t.line()
	}
	if t.status.Result = result; result == state.Ready {
		t.status.Head, t.status.Pushed = headOf(t.id), true
		report.Head = t.status.Head
	}
	t.step(phase, state.Progress{Settled: []string{settled}, Reports: []state.Report{report}})
}

func headOf(task string) string { return (protocol.DerivedID(task) + task + task)[:40] }

// Of each five tasks, the first three write a change that lands.
func lands(i int) bool { return i%5 < 3 }

func (p past) begin(i int, host signer, c *clock) *task {
	by, spawn := state.Person, state.Spawn{FromPerson: true, Job: state.Job{Repo: Repo, Prompt: c.text(600), Kind: state.Write}}
	if i%5 == 3 {
		spawn.Kind = state.Read
	}
	if i%2 == 0 && i < p.tasks {
		by, spawn.FromPerson, spawn.Term, spawn.Order = state.Lead, false, firstTerm, orderName(i/tasksPerOrder)
	}
	return startTask(c, TaskName(i), host, by, spawn)
}

func (p past) clockOf(i int) *clock { return clockAt(newDice(2<<30+i), i, max(p.tasks, i+1)) }

func (p past) work() (all []series) {
	for h, host := range p.hosts {
		all = append(all, series{host, (p.tasks - h + len(p.hosts) - 1) / len(p.hosts), 15, 11, func(n int) *story {
			i := n*len(p.hosts) + h
			t, result := p.begin(i, host, p.clockOf(i)), state.Ready
			if !lands(i) {
				result = pick(t.dice, []state.Result{state.Completed, state.Completed, state.Completed, state.GaveUp, ""})
			}
			t.finish(result)
			return t.story
		}})
	}
	host := p.hosts[len(p.hosts)-1]
	return append(all, series{host, p.tasks / 5 * 3, 25, 20, func(n int) *story {
		i := n/3*5 + n%3
		writer := p.begin(i, p.hosts[i%len(p.hosts)], p.clockOf(i))
		return landing(&clock{newDice(3<<30 + i), writer.now}, TaskName(i), writer.id)
	}})
}

func landing(c *clock, name, id string) *story {
	s := &story{clock: c, subject: state.BranchSubject(Repo, branchOf(name))}
	boarding := state.Boarding{Repo: Repo, Branch: branchOf(name), Task: name, TaskID: id}
	for c.percent(12) {
		boarding.Order, boarding.Head = boarding.Order+1, c.commit()
		s.add(state.ByTrain, state.Ending{Change: s.add("node", boarding), Cause: state.FailedCheck, Reason: "its check failed", Log: c.text(1500)})
	}
	boarding.Order, boarding.Head = boarding.Order+1, headOf(id)
	s.add(state.ByTrain, state.Ending{Change: s.add("node", boarding), Head: boarding.Head, Base: "main", Commit: c.commit()})
	return s
}

// openWork is on the other machines, so that the first one's node starts nothing.
func (p past) openWork(count int) (all []series) {
	others := p.hosts[1:]
	for h, host := range others {
		all = append(all, series{host, (count - h + len(others) - 1) / len(others), count, 1, func(n int) *story {
			i := p.tasks + n*len(others) + h
			t := p.begin(i, host, p.clockOf(i))
			if i%7 == 6 {
				t.status.Needs = []state.Need{{ID: t.dice.id(), Kind: state.Question, Text: fmt.Sprint(t.line(), "?"), Since: t.tick()}}
				t.step(state.Waiting, state.Progress{})
			}
			return t.story
		}})
	}
	return all
}
