// Package tasks writes the requests that start and direct supervised agents.
// It checks what is asked, and its caller checks who is asking.
package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// MaxPrompt is the longest prompt, in bytes. A record holds it even when every
// other character needs escaping.
const MaxPrompt = 100 << 10

// An Author makes requests: a person, an agent, or a service of the node.
type Author struct {
	Name   string
	Person bool
	// MostOpen caps the author's open tasks. 0 is no cap.
	MostOpen int
	// Term is set for a lead.
	Term state.Term
}

// Person is a person, at any of their machines.
func Person() Author { return Author{Name: state.Person, Person: true} }

// An Order asks for a task. What its job leaves out comes from its profile, and
// then from the machine that is chosen.
type Order struct {
	Name string
	state.Job
	On  string // a machine's name or device id; "" for any that fits
	Key string
}

// Spawn asks for a task. An order that was made before, by its key or word for
// word, returns the first one's task.
func Spawn(l *ledger.Ledger, author Author, order Order) (task *state.Task, repeated bool, err error) {
	if order.Job, err = complete(order.Job); err != nil {
		return nil, false, err
	}
	if err := protocol.CheckNewName(order.Name); err != nil {
		return nil, false, err
	}
	err = l.Exclusively(func() error {
		open := state.Tasks(l.Entries(state.TaskPrefix))
		earlier := Named(l, order.Name)
		if task, err = repeatOf(l, author, order, earlier, open); task != nil || err != nil {
			repeated = true
			return err
		}
		if err := admit(l, author, order, open); err != nil {
			return err
		}
		host, profile, err := place(l, order, open)
		if err != nil {
			return err
		}
		spawn := state.Spawn{
			FromPerson: author.Person, Host: host.Device, Machine: host.Name, Job: order.Job,
			Key: ledger.KeyID(author.Name, order.Key), Term: author.Term,
		}
		spawn.Profile = profile
		if len(earlier) > 0 {
			spawn.Generation = earlier[len(earlier)-1].Spawn.Generation + 1
		}
		// The same order from two machines at once is one task.
		id := protocol.DerivedID(order.Name, author.Name, string(state.Encode(spawn).Encode()))
		spawn.Guidance = strings.Join(l.LatestGuidance(), " ")
		if _, err := l.Write(ledger.Draft{Subject: state.TaskSubject(order.Name), By: author.Name, Payload: spawn, ID: id}); err != nil {
			return err
		}
		task = l.Task(order.Name)
		return nil
	})
	return task, repeated && err == nil, err
}

// complete checks a job, and fills in its defaults.
func complete(job state.Job) (state.Job, error) {
	job.Kind, job.Prompt = cmp.Or(job.Kind, state.Write), strings.TrimSpace(job.Prompt)
	switch {
	case job.Prompt == "":
		return job, errors.New("the task needs a prompt")
	case !slices.Contains(state.Kinds(), job.Kind):
		return job, fmt.Errorf("unknown kind %.60q: use write, read or review", job.Kind)
	case !slices.Contains([]string{"", "s", "m", "l"}, job.Size):
		return job, fmt.Errorf("unknown size %.60q: use s, m or l", job.Size)
	case strings.Trim(job.Commit, "0123456789abcdef") != "":
		return job, fmt.Errorf("%.60q is not a commit's hash", job.Commit)
	}
	if err := protocol.CheckText("prompt", job.Prompt, MaxPrompt); err != nil {
		return job, fmt.Errorf("%w; put long text in a context file, and name it in the prompt", err)
	}
	job.Tool = ToolName(job.Tool)
	profile, err := Profile(job.ProfileName)
	if job.Tool == "" || profile.Tool == "" || job.Tool == profile.Tool { // another tool has other models
		job.Profile = state.Profile{
			Tool: cmp.Or(job.Tool, profile.Tool), Model: cmp.Or(job.Model, profile.Model),
			Effort: cmp.Or(job.Effort, profile.Effort),
		}
	}
	return job, cmp.Or(err, checkProfile(job.Profile))
}

func repeatOf(l *ledger.Ledger, author Author, order Order, earlier, open []*state.Task) (*state.Task, error) {
	if key := ledger.KeyID(author.Name, order.Key); key != "" {
		for _, task := range slices.Concat(earlier, open) {
			if task.Spawn.Key == key && !sameOrder(task, order) {
				return nil, fmt.Errorf("the key %.60q already started a different task, %s: a new task needs a new key", order.Key, task.Name)
			} else if task.Spawn.Key == key {
				return task, nil
			}
		}
	}
	for _, task := range earlier {
		switch neverRan := task.Attempt == "" && task.Worktree == ""; {
		case task.Rival, stranded(l, task), !task.Open() && (task.Cleaned || neverRan):
		case sameOrder(task, order):
			return task, nil
		default:
			return nil, fmt.Errorf("the task %s exists (%s): give it more work with `fleet steer %[1]s`, pick another name, or free this one with `fleet clean %[1]s`", task.Name, task.State)
		}
	}
	return nil, nil
}

// sameOrder allows for the tool and the machine that were chosen for a task.
func sameOrder(task *state.Task, order Order) bool {
	order.Tool = cmp.Or(order.Tool, task.Spawn.Tool)
	return task.Name == order.Name && reflect.DeepEqual(state.Encode(state.Spawn{Job: task.Spawn.Job}), state.Encode(state.Spawn{Job: order.Job})) &&
		(order.On == "" || Host{Device: task.Spawn.Host, Offer: state.Offer{Name: task.Spawn.Machine}}.AnswersTo(order.On))
}

func admit(l *ledger.Ledger, author Author, order Order, open []*state.Task) error {
	if _, err := l.Fleet.Card(order.Name); err == nil && l.Task(order.Name) == nil {
		return fmt.Errorf("an agent has joined as %s: pick another name", order.Name)
	}
	if order.Name == state.Lead || l.Count(state.OrderPrefix+order.Name) > 0 {
		return fmt.Errorf("`fleet steer %s` reaches the lead: pick another name", order.Name)
	} else if order.Repo == "" && order.Role == "" {
		return errors.New("the task needs a repository")
	}
	for _, name := range order.After {
		if name == order.Name {
			return fmt.Errorf("%s cannot come after itself", name)
		} else if _, err := Find(l, name); err != nil {
			return err
		}
	}
	open = slices.DeleteFunc(slices.Clone(open), func(t *state.Task) bool {
		return !t.Open() || stranded(l, t) || t.Requests[0].By != author.Name || t.Spawn.FromPerson != author.Person
	})
	if author.MostOpen > 0 && len(open) >= author.MostOpen {
		return fmt.Errorf("%s has %d open tasks, which is the most allowed: wait for one to end, or stop one", author.Name, len(open))
	}
	return nil
}
