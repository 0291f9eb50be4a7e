package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// MaxSteer is the longest steer or answer, in characters.
const MaxSteer = 20000

// ChoicesMark ends the cause of a failure in its report, and starts what can be done about it.
const ChoicesMark = "\nChoices:"

// Find returns the task that holds a name.
func Find(l *ledger.Ledger, name string) (*state.Task, error) {
	if task := l.Task(name); task != nil {
		return task, nil
	}
	if name == state.Lead {
		return nil, errors.New("the lead is no task: see `fleet lead`")
	}
	if l.Count(state.TaskSubject(name)) > 0 {
		return nil, fmt.Errorf("no task %s here yet: the record that starts it is still on its way, so try again in a moment", name)
	}
	var names []string
	for _, subject := range l.Subjects(state.TaskPrefix) {
		names = append(names, state.TaskName(subject))
	}
	return nil, fmt.Errorf("no task %.60q in %s: %s", name, l.Fleet.Topic(), suggest.Among(name, names))
}

// Named returns every task that has had a name, oldest first.
func Named(l *ledger.Ledger, name string) []*state.Task {
	return state.Tasks(l.About(state.TaskSubject(name)))
}

// WithID returns one of the tasks that have had a name, or nil.
func WithID(l *ledger.Ledger, name, id string) *state.Task {
	for _, task := range Named(l, name) {
		if task.ID == id {
			return task
		}
	}
	return nil
}

// stranded reports whether a task's machine has been removed, so that nothing
// more will be heard of it.
func stranded(l *ledger.Ledger, task *state.Task) bool {
	known, err := l.Roster()
	return err == nil && known.Self.Device != task.Spawn.Host && known.Device(task.Spawn.Host) == nil
}

// Ask makes a request of a task, and returns the task with it. It fills in the
// request's task, order and author. A key that was used before returns the
// first request.
func Ask(l *ledger.Ledger, author Author, name string, request state.Request, key string) (task *state.Task, asked *state.Asked, err error) {
	if length := utf8.RuneCountInString(request.Text); length > MaxSteer {
		return nil, nil, fmt.Errorf("the text has %d characters, and the limit is %d: put it in a context file, and name that", length, MaxSteer)
	}
	if err := cmp.Or(protocol.CheckText("text", request.Text, MaxPrompt), checkProfile(request.Profile)); err != nil {
		return nil, nil, err
	}
	request.Tool = ToolName(request.Tool)
	err = l.Exclusively(func() error {
		if task, err = Find(l, name); err != nil {
			return err
		}
		id := ledger.KeyID(author.Name, key)
		if asked = task.Request(id); asked != nil {
			if asked.Verb != request.Verb || asked.Text != request.Text || asked.Target != request.Target {
				return fmt.Errorf("the key %.60q already made a different request of %s, %s: a new one needs a new key", key, name, id)
			}
			return nil
		}
		if err := check(l, task, &request); err != nil {
			return err
		}
		request.Task, request.Order, request.FromPerson, request.Term = task.ID, task.NextOrder(), author.Person, author.Term
		entry, err := l.Write(ledger.Draft{Subject: state.TaskSubject(name), By: author.Name, Payload: request, ID: id})
		if err != nil {
			return err
		}
		task.Requests = append(task.Requests, state.Asked{
			ID: entry.ID, By: entry.By, Device: entry.Device, Created: entry.Created, Request: request,
		})
		asked = task.Request(entry.ID)
		return nil
	})
	return task, asked, err
}

// check refuses at once what the host is sure to refuse.
func check(l *ledger.Ledger, task *state.Task, request *state.Request) error {
	switch {
	case stranded(l, task):
		return fmt.Errorf("%s ran on %s, which was removed: spawn it again", task.Name, task.Spawn.Machine)
	case request.Verb == state.Steer && strings.TrimSpace(request.Text) == "":
		return errors.New("the steer needs some text")
	case request.Instructs() && task.Cleaned:
		return fmt.Errorf("%s was cleaned away, with its conversation: spawn it again", task.Name)
	case request.Verb == state.Steer && task.Attempt == "":
		return fmt.Errorf("%s has not started (%s), so there is nothing to steer: wait for it, or stop it and spawn it again",
			task.Name, cmp.Or(task.Reason, string(task.State)))
	case request.Verb == state.Clean && task.Open():
		return fmt.Errorf("%s is %s: stop it first", task.Name, task.State)
	case request.Verb != state.Switch:
		return nil
	}
	hosts, err := Hosts(l)
	hosts = slices.DeleteFunc(hosts, func(h Host) bool { return h.Device != task.Spawn.Host })
	if err == nil {
		hosts, err = fitting(hosts, "", task.Spawn.Repo, request.Profile)
	}
	if err == nil {
		request.Profile = hosts[0].complete(request.Profile)
	}
	return err
}
