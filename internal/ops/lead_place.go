package ops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/internal/tasks"
)

// nextAppointment prefers this machine, and takes one that is offline only if no other fits.
func nextAppointment(l *ledger.Ledger, in StartLeadInput, last state.Office) (next state.Appointment, err error) {
	self, err := l.Self()
	if err != nil {
		return next, err
	}
	next.Role, next.Repo = in.role(last), in.Repo
	if next.Role == state.LeadRole && in.Repo == "" {
		if next.Repo, err = usualRepo(l, last.Repo); err != nil {
			return next, err
		}
	}
	job := state.Job{Repo: next.Repo, Role: next.Role, Prompt: string(next.Role), ProfileName: in.ProfileName}
	for _, evenOffline := range []bool{false, true} {
		for _, job.Profile = range in.profiles(last) {
			for _, on := range []string{cmp.Or(in.On, self.Device), in.On} {
				var host tasks.Host
				host, next.Profile, err = tasks.Place(l, tasks.Order{Job: job, On: on})
				if err == nil && (host.Self || host.Online || evenOffline) {
					next.Host, next.Machine = host.Device, host.Name
					return next, nil
				}
			}
		}
	}
	return next, err
}

// role keeps an operator one, since a lead acts without asking first.
func (in StartLeadInput) role(last state.Office) state.Role {
	if in.Operator != nil && *in.Operator || in.Operator == nil && in.Repo == "" && last.Role == state.OperatorRole {
		return state.OperatorRole
	}
	return state.LeadRole
}

// profiles lists what to try: what was given over the last lead's, and then by itself.
func (in StartLeadInput) profiles(last state.Office) []state.Profile {
	given := state.Profile{Tool: tasks.ToolName(in.Tool), Model: in.Model, Effort: in.Effort}
	if in.ProfileName != "" || last.Term == "" || given.Tool != "" && given.Tool != last.Tool { // another tool has other models
		return []state.Profile{given}
	}
	return []state.Profile{{Tool: last.Tool, Model: cmp.Or(in.Model, last.Model), Effort: cmp.Or(in.Effort, last.Effort)}, given}
}

// usualRepo is the one that was used last, else the only one, else the one that we are in.
func usualRepo(l *ledger.Ledger, last string) (string, error) {
	hosts, err := tasks.Hosts(l)
	var names []string
	for _, host := range hosts {
		names = append(names, host.Repos...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case err != nil || slices.Contains(names, last):
		return last, err
	case len(names) == 0:
		return "", fmt.Errorf("%w: no machine takes work yet; run `fleet repo add PATH` on one", tasks.ErrNoFit)
	case len(names) == 1:
		return names[0], nil
	}
	if here := enclosingRepo(); here != "" {
		return here, nil
	}
	return "", fmt.Errorf("name the repository with --repo: %s", suggest.List(names))
}
