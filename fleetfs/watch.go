package fleetfs

import (
	"context"
	"errors"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

// A Watch waits for mail at no cost, and shows its agents as listening.
type Watch struct {
	// Agents returns whose inboxes to watch. It is asked again at each poll.
	Agents func() []*Agent
	// Machine is this machine's name, for others to see where the listener is.
	Machine string
	// Poll is how often to look when no file event comes; 0 means DefaultPoll.
	Poll time.Duration
	// Tend, if set, is called for each agent at each poll, after its CheckIn.
	Tend func(*Agent)
}

// Watch returns a Watch of this agent's inbox alone.
func (a *Agent) Watch(machine string) Watch {
	return Watch{Agents: func() []*Agent { return []*Agent{a} }, Machine: machine}
}

// Run gives deliver each unread message once, old ones too, until deliver
// returns true or an error, or ctx ends.
func (w Watch) Run(ctx context.Context, deliver func(*Agent, []Mail) (stop bool, err error)) error {
	agents := w.Agents()
	watched := map[*Agent]*watchedInbox{}
	defer func() {
		for _, inbox := range watched {
			inbox.listener.stop()
		}
	}()
	dirs := func() (dirs []string) {
		for _, agent := range agents {
			if inbox := watched[agent]; inbox != nil && inbox.listener == nil {
				inbox.listener = agent.listen(ctx, w.Machine)
			}
			dirs = append(dirs, agent.InboxDir())
		}
		return dirs
	}
	return Until(ctx, w.Poll, dirs, func(polled bool) (stop bool, err error) {
		if polled {
			agents = w.Agents()
		}
		for _, agent := range agents {
			if watched[agent] == nil {
				watched[agent] = &watchedInbox{}
			}
			if polled {
				// Only a lost card ends the wait. A full disk must not.
				if err := agent.CheckIn(); errors.Is(err, ErrNotFound) {
					return false, err
				}
				if w.Tend != nil {
					w.Tend(agent)
				}
			}
			if mail := watched[agent].fresh(agent); len(mail) > 0 {
				enough, err := deliver(agent, mail)
				if err != nil {
					return false, err
				}
				stop = stop || enough
			}
		}
		return stop, nil
	})
}

type watchedInbox struct {
	delivered map[protocol.MessageName]bool
	listener  *listener
}

// fresh returns the mail that it has not returned before. It forgets what has
// left the inbox, so a long watch does not grow.
func (i *watchedInbox) fresh(agent *Agent) []Mail {
	still := map[protocol.MessageName]bool{}
	mail, _ := agent.Inbox(Filter{Skip: func(name protocol.MessageName) bool {
		if i.delivered[name] {
			still[name] = true
		}
		return i.delivered[name]
	}})
	for _, mail := range mail {
		still[mail.File] = true
	}
	i.delivered = still
	return mail
}
