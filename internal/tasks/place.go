package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// ErrNoFit is wrapped when no machine offers what an order asks. An offer may
// be on its way.
var ErrNoFit = errors.New("cannot start it")

// CheckPrivate refuses a fleet that someone else's machine gets.
func CheckPrivate(l *ledger.Ledger) error {
	known, err := l.Roster()
	if err != nil {
		return err
	}
	if guest := known.GuestOf(l.Fleet.Topic()); guest != nil {
		return fmt.Errorf("%s is shared with the guest %s, so it holds only mail and context: use another fleet for tasks, prompts and memory",
			l.Fleet.Topic(), guest.Name)
	}
	return nil
}

// Place returns the machine and the profile that an order would get now.
func Place(l *ledger.Ledger, order Order) (host Host, profile state.Profile, err error) {
	if order.Job, err = complete(order.Job); err != nil {
		return host, profile, err
	}
	return place(l, order, state.Tasks(l.Entries(state.TaskPrefix)))
}

// place picks, of the machines that fit, one that is online and has most room.
func place(l *ledger.Ledger, order Order, open []*state.Task) (Host, state.Profile, error) {
	hosts, err := Hosts(l)
	if err = cmp.Or(err, CheckPrivate(l)); err != nil {
		return Host{}, state.Profile{}, err
	}
	starting := slices.ContainsFunc(hosts, func(h Host) bool {
		return h.Online && h.Probing && order.On == "" && (order.Repo == "" || slices.Contains(h.Repos, order.Repo))
	})
	if hosts, err = fitting(hosts, order.On, order.Repo, order.Profile); err != nil {
		return Host{}, state.Profile{}, err
	} else if starting && !slices.ContainsFunc(hosts, func(h Host) bool { return h.Online }) {
		return Host{}, state.Profile{}, fmt.Errorf("%w yet: a machine is still looking for its tools; try again, or name one with --on", ErrNoFit)
	}
	// An offer does not yet count the tasks that are on their way to its machine.
	room := map[string]int{}
	for _, host := range hosts {
		busy := slices.DeleteFunc(slices.Clone(open), func(t *state.Task) bool {
			return t.Spawn.Host != host.Device || t.State != state.Queued && t.State != state.Running
		})
		room[host.Device] = min(host.Free, host.Slots-len(busy))
	}
	rank := func(h Host) int {
		if h.Online {
			return 1
		}
		return 0
	}
	host := slices.MaxFunc(hosts, func(a, b Host) int { return cmp.Or(rank(a)-rank(b), room[a.Device]-room[b.Device]) })
	return host, host.complete(order.Profile), nil
}

// A criterion is one thing that an order asks of a machine.
type criterion struct {
	what, wanted string
	choices      func(Host) []string
	met          func(Host) bool
}

func criteria(on, repo string, profile state.Profile) []criterion {
	offers := func(p state.Profile) func(Host) bool { return func(h Host) bool { return h.offers(p) } }
	names := func(h Host) []string { return []string{h.Name} }
	repos := func(h Host) []string { return h.Repos }
	models := func(h Host) []string { return h.allOf(profile.Tool).Models }
	efforts := func(h Host) []string { return h.allOf(profile.Tool).Efforts }
	return []criterion{
		{"machine", on, names, func(h Host) bool { return on == "" || h.AnswersTo(on) }},
		{"repository", repo, repos, func(h Host) bool { return repo == "" || slices.Contains(h.Repos, repo) }},
		{"tool", profile.Tool, Host.ToolNames, offers(state.Profile{Tool: profile.Tool})},
		{"model", profile.Model, models, offers(state.Profile{Tool: profile.Tool, Model: profile.Model})},
		{"effort", profile.Effort, efforts, offers(profile)},
	}
}

// fitting narrows the machines step by step, so that a refusal names the one
// thing that is missing, and the choices for it.
func fitting(hosts []Host, on, repo string, profile state.Profile) ([]Host, error) {
	if len(hosts) == 0 {
		return nil, fmt.Errorf("%w: no machine takes work yet; run `fleet repo add PATH` on one", ErrNoFit)
	}
	where := ""
	for _, step := range criteria(on, repo, profile) {
		var choices, faults []string
		for _, host := range hosts {
			choices = append(choices, step.choices(host)...)
			for _, fault := range host.Faults(profile.Tool) {
				faults = append(faults, "on "+host.Name+", "+fault)
			}
		}
		hosts = slices.DeleteFunc(hosts, func(h Host) bool { return !step.met(h) })
		switch {
		case len(hosts) > 0:
		case faults != nil && step.what == "tool":
			return nil, fmt.Errorf("%w: %s", ErrNoFit, strings.Join(faults, "; "))
		case len(choices) == 0 && step.what == "tool":
			return nil, fmt.Errorf("%w: no coding tool was found%s; install one, or name it with `fleet config set tools.TOOL.command PATH`", ErrNoFit, where)
		default:
			slices.Sort(choices)
			return nil, fmt.Errorf("%w: no %s %.60q%s: %s", ErrNoFit, step.what, step.wanted, where, suggest.List(slices.Compact(choices)))
		}
		where = ""
		if len(hosts) == 1 {
			where = " on " + hosts[0].Name
		}
	}
	return hosts, nil
}
