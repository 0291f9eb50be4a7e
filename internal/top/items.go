package top

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/protocol"
)

// A section is one of the three lists.
type section int

const (
	needsList section = iota
	agentsList
	trainList
	sections
)

// An item is a row that the cursor can rest on. One of its pointers is set,
// unless it stands for nothing.
type item struct {
	section section
	// id stays the same as rows come and go, so the cursor stays with its row.
	id, name string
	need     *ops.FleetNeed
	task     *ops.Task
	member   *ops.Member // an agent that no node runs
	change   *queue.Row
}

func (i item) isLead() bool { return i.task != nil && i.name == state.Lead }

// items lists the rows in the order shown, keeping those whose words hold the filter.
func (w world) items(filter string) (items []item) {
	add := func(it item, words ...string) {
		if strings.Contains(strings.ToLower(it.name+" "+strings.Join(words, " ")), strings.ToLower(filter)) {
			items = append(items, it)
		}
	}
	for i, need := range w.needs {
		add(item{section: needsList, id: "need " + need.Dir + need.Task + need.ID, name: need.Task, need: &w.needs[i]}, need.Fleet, string(need.Kind), need.Text)
	}
	first, supervised := len(items), map[string]bool{state.Lead: w.lead.Task != ""}
	for i, task := range w.tasks {
		it := item{section: agentsList, id: "agent " + task.Name, name: task.Name, task: &w.tasks[i]}
		if supervised[task.Name] = true; task.Name == w.lead.Task {
			it.id, it.name = "agent "+state.Lead, state.Lead
		}
		add(it, task.Machine, string(task.State), task.Reason)
	}
	for i, member := range w.members {
		if !supervised[member.Name] && !member.Removed {
			add(item{section: agentsList, id: "agent " + member.Name, name: member.Name, member: &w.members[i]}, member.Machine, string(member.Status), member.Task)
		}
	}
	slices.SortStableFunc(items[first:], compareAgents)
	for _, i := range trainOrder(w.train) {
		row := &w.train[i]
		add(item{section: trainList, id: "change " + row.Repo + " " + row.Branch, name: row.Branch, change: row}, row.Repo, string(row.State), row.Reason)
	}
	return items
}

// compareAgents keeps rows still while agents work: the lead, those at work by
// machine and name, and then those that have ended, the latest first.
func compareAgents(a, b item) int {
	rank := func(it item) (int, string) {
		switch {
		case it.isLead():
			return 0, ""
		case it.task != nil && it.task.State.Closed():
			return 2, ""
		case it.task != nil:
			return 1, it.task.Machine
		case it.member.Status == protocol.Offline:
			return 3, it.member.Machine
		}
		return 1, it.member.Machine
	}
	rankA, machineA := rank(a)
	rankB, machineB := rank(b)
	if rankA == 2 && rankB == 2 {
		return cmp.Or(cmp.Compare(b.task.Changed, a.task.Changed), cmp.Compare(a.name, b.name))
	}
	return cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(machineA, machineB), cmp.Compare(a.name, b.name))
}

// trainOrder gives the queue from its head, and then the last few that ended.
func trainOrder(rows []queue.Row) (order []int) {
	const mostEnded = 10
	var ended []int
	for i, row := range rows {
		if row.Open() {
			order = append(order, i)
		} else {
			ended = append(ended, i)
		}
	}
	slices.Reverse(ended)
	return append(order, ended[:min(len(ended), mostEnded)]...)
}
