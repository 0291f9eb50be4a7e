package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// WatchInput says what to wait for. A wait that ends with its context returns
// that context's error.
type WatchInput struct {
	Once      bool
	AllFleets bool
	Every     time.Duration // 0 for the machine's setting
}

// An Arrival is unread mail that a watch has found.
type Arrival struct {
	fleetfs.Mail
	Fleet string `json:"fleet"`
}

// Watch passes on each unread message once, old ones too. That does not make
// the mail seen, as a watch shows no more than subjects.
func (s *Session) Watch(ctx context.Context, in WatchInput, deliver func([]Arrival) error) error {
	watch, err := s.newWatch(in)
	if err != nil {
		return err
	}
	return watch.Run(ctx, func(agent *fleetfs.Agent, mail []fleetfs.Mail) (bool, error) {
		arrivals := make([]Arrival, len(mail))
		for i, mail := range mail {
			arrivals[i] = Arrival{mail, agent.Fleet().Topic()}
		}
		return in.Once, deliver(arrivals)
	})
}

func (s *Session) newWatch(in WatchInput) (watch fleetfs.Watch, err error) {
	if in.AllFleets {
		watch = fleetfs.Watch{Machine: home.Machine()}
		watch.Agents, err = s.agentsEverywhere()
	} else if _, err = s.Agent(); err == nil {
		watch = s.agent.Watch(home.Machine())
	}
	watch.Poll = in.Every
	if in.Every == 0 {
		watch.Poll = s.poll()
	}
	watch.Tend = func(agent *fleetfs.Agent) { s.concede(agent.Fleet(), agent.Name()) }
	return watch, err
}

// poll falls back on the default: a bad settings file must not stop a wake-up.
func (s *Session) poll() time.Duration {
	settings, err := home.Load()
	if err != nil {
		s.notify("%v", err)
	}
	return settings.Duration(home.WatchPoll)
}

// agentsEverywhere returns a function that lists the caller in each fleet that its
// name has joined, including those that appear later.
func (s *Session) agentsEverywhere() (func() []*fleetfs.Agent, error) {
	name := s.agentName()
	if name == "" {
		return nil, errNoAgent
	}
	if _, err := s.Fleet(); err != nil && !errors.Is(err, errNoFleetChosen) { // it may be outside the root
		return nil, err
	}
	joined := map[*fleetfs.Fleet]*fleetfs.Agent{}
	agents := func() (agents []*fleetfs.Agent) {
		_, _ = s.openAll() // a root that is gone has no mail
		for _, fleet := range s.opened {
			agent, err := fleet.Agent(name)
			if err != nil {
				continue
			}
			if joined[fleet] == nil {
				joined[fleet] = agent
				s.checkIn(agent)
			}
			agents = append(agents, joined[fleet])
		}
		return agents
	}
	if len(agents()) == 0 {
		return nil, fmt.Errorf("%.60q has joined no fleet under the root: run `fleet join` first", name)
	}
	return agents, nil
}

// AwaitReplies waits until every recipient of a message has replied, asked a
// question back or handed it on. If the context ends first, it returns the
// replies so far with the context's error. Other mail does not end it, so the
// agent does not show as listening.
func (s *Session) AwaitReplies(ctx context.Context, sent fleetfs.Sent) ([]Letter, error) {
	agent, err := s.Agent()
	if err != nil {
		return nil, err
	}
	var replies []fleetfs.Mail
	var silent []string
	err = fleetfs.Until(ctx, s.poll(), func() []string { return []string{agent.InboxDir()} }, func(polled bool) (bool, error) {
		if polled {
			s.checkIn(agent)
		}
		history := s.fleet.History() // not the inbox: another process may handle a reply first
		defer history.Close()
		replies = slices.DeleteFunc(history.Replies(agent.Name(), sent.ID), func(mail fleetfs.Mail) bool {
			return mail.Type == protocol.Note
		})
		silent = slices.DeleteFunc(slices.Clone(sent.To), func(name string) bool {
			return slices.ContainsFunc(replies, func(mail fleetfs.Mail) bool { return mail.From == name })
		})
		return len(silent) == 0, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		s.notify("no reply yet from %s (timeout); do not send it again, but wait on with `fleet watch --once`", strings.Join(silent, ", "))
	}
	s.shown = replies
	return s.letters(s.fleet, replies), err
}
