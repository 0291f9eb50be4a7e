package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/view"
)

type agentsData struct {
	Filter   filter
	Machines []*machineAgents
	Pager    pager
}

// machineAgents are the rows under one machine. Host is nil if it takes no work.
type machineAgents struct {
	Name string
	Host *tasks.Host
	Rows []agentRow
}

// An agentRow is a task, or an agent that only has a card.
type agentRow struct {
	machine string
	Task    *ops.Task
	Member  *ops.Member
}

func byUrgency(a, b ops.Task) int {
	order := []state.Phase{state.Waiting, state.Failed, state.Running, state.Parked, state.Queued, state.Idle, state.Done, state.Stopped}
	return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
}

func agentsPage(v *visit) (d agentsData, err error) {
	all, tasksErr := v.Tasks(ops.TasksInput{})
	members, whoErr := v.Members()
	hosts, hostsErr := v.Hosts()
	if err := cmp.Or(tasksErr, hostsErr); err != nil { // a fleet that has only mail still shows its cards
		v.note(err.Error())
	}
	d.Filter = v.filter()
	var rows []agentRow
	supervised := map[string]bool{state.Lead: len(all) > 0}
	slices.SortStableFunc(all, byUrgency)
	for i, t := range all {
		if supervised[t.Name] = true; d.Filter.matches(t.Name, string(t.State), t.Machine, t.Tool, t.Repo, t.Reason) {
			rows = append(rows, agentRow{machine: t.Machine, Task: &all[i]})
		}
	}
	for i, m := range members {
		if !m.Supervised && !supervised[m.Name] && d.Filter.matches(m.Name, string(m.Status), m.Machine, m.Tool, m.Role, m.Task) {
			rows = append(rows, agentRow{machine: m.Machine, Member: &members[i]})
		}
	}
	rows, d.Pager = paged(v, rows, 100) // before they are grouped, so that the first page has what is urgent
	slices.SortStableFunc(rows, func(a, b agentRow) int { return cmp.Compare(a.machine, b.machine) })
	for i, row := range rows {
		if i == 0 || rows[i-1].machine != row.machine {
			group := &machineAgents{Name: row.machine}
			if at := slices.IndexFunc(hosts, func(h tasks.Host) bool { return h.Name == row.machine }); at >= 0 {
				group.Host = &hosts[at]
			}
			d.Machines = append(d.Machines, group)
		}
		last := d.Machines[len(d.Machines)-1]
		last.Rows = append(last.Rows, row)
	}
	return d, whoErr
}

// offers are the choices of a form that starts an agent.
type offers struct{ Repos, Machines, Tools, Models, Profiles []string }

func (v *visit) offers() (o offers, err error) {
	hosts, err := v.Hosts()
	for _, host := range hosts {
		o.Repos, o.Machines = append(o.Repos, host.Repos...), append(o.Machines, host.Name)
		for _, tool := range host.Tools {
			o.Tools, o.Models = append(o.Tools, tool.Name), append(o.Models, tool.Models...)
		}
	}
	profiles, profilesErr := ops.Profiles()
	for _, profile := range profiles {
		o.Profiles = append(o.Profiles, profile.Name)
	}
	for _, list := range []*[]string{&o.Repos, &o.Machines, &o.Tools, &o.Models} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	return o, cmp.Or(err, profilesErr)
}

func spawnPage(v *visit) (offers, error) { return v.offers() }

func (a *act) spawn() error {
	task, err := a.Spawn(a.ctx, ops.SpawnInput{
		Name: a.word("name"), Repo: a.field("repo"), Prompt: a.field("prompt"), Kind: state.Kind(a.field("kind")),
		Tool: a.field("tool"), Model: a.word("model"), Profile: a.field("profile"), On: a.field("on"), After: []string{a.field("follows")}, Key: a.key,
	})
	a.Go = "agent?name=" + url.QueryEscape(task.Name)
	return err
}

type cleanData struct {
	Rows     []ops.Cleaning
	Archived bool
	Pager    pager
}

// cleanPage reads the archive only when it is asked to, and then not at each change.
func cleanPage(v *visit) (d cleanData, err error) {
	var in ops.CleanInput
	if d.Archived = v.Query.Has("archived"); d.Archived {
		v.Hears, v.Every = feed.Fleets, 0
	} else if in.Names, err = v.lately(); err != nil || in.Names == nil {
		return d, err
	}
	rows, err := v.Clean(v.ctx, in)
	d.Rows, d.Pager = paged(v, rows, 100)
	return d, err
}

// lately names the tasks that have a worktree, have ended and are not archived.
func (v *visit) lately() (names []string, err error) {
	all, err := v.Tasks(ops.TasksInput{})
	for _, task := range all {
		if task.State.Closed() && task.Worktree != "" {
			names = append(names, task.Name)
		}
	}
	return slices.Compact(names), err
}

func (a *act) clean() error {
	rows, err := a.Clean(a.ctx, ops.CleanInput{Names: a.request.PostForm["name"], Yes: true, Force: a.on("force"), Key: a.key})
	removed := 0
	for _, row := range rows {
		if row.Removed {
			removed++
		} else {
			a.Notify(row.Name + " is kept, as " + row.Keep)
		}
	}
	a.say("Removed %s", view.Count(removed, "worktree"))
	return err
}
