// Package trigger turns what comes from outside into runs of standing agents:
// webhooks, mentions on Slack and Discord, and mail. It sends the answers back.
// Only fleetd imports it.
package trigger

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
)

// A Service listens for whatever this machine's agents need, and nothing else.
type Service struct {
	hub    *ledger.Hub
	device string
	log    *slog.Logger

	routes atomic.Pointer[routes]
	mailed pace.Cue
	// storing holds the ids of the calls that are being written.
	storing sync.Map

	// The rest belongs to Serve.
	indexes  standing.Indexes
	listener *listener
	bots     map[account]*bot
	desks    map[deskKey]*desk
	unsealed map[string]string
	boards   map[*ledger.Ledger]*lead.Reader
	helpers  sync.WaitGroup
}

// routes is what the listeners need to know. It is replaced whole, and never changed.
type routes struct {
	hooks    map[string][]hook // by path
	audience map[account][]audience
}

// New returns the service of the machine with a device id.
func New(hub *ledger.Hub, device string, log *slog.Logger) *Service {
	return &Service{hub: hub, device: device, log: log, mailed: pace.NewCue()}
}

func (*Service) String() string { return "triggers" }

// Serve runs until ctx ends.
func (s *Service) Serve(ctx context.Context) error {
	const poll, gather = 5 * time.Second, 10 * time.Millisecond
	s.indexes, s.bots, s.desks, s.unsealed = standing.Indexes{}, map[account]*bot{}, map[deskKey]*desk{}, map[string]string{}
	s.boards = map[*ledger.Ledger]*lead.Reader{}
	changes := s.hub.Subscribe(state.StandingPrefix, state.RunPrefix, state.SecretPrefix, state.ChatPrefix)
	ctx, cancel := context.WithCancel(ctx)
	ticker := time.NewTicker(poll)
	defer func() {
		ticker.Stop()
		changes.Close()
		cancel()
		s.listen("")
		s.keepDesks(nil, false)
		s.helpers.Wait()
	}()
	for polled := true; ; {
		taken := changes.Take()
		s.indexes.Apply(taken, s.hub.Ledgers(), s.device)
		for _, change := range taken {
			polled = polled || !strings.HasPrefix(change.Subject, state.RunPrefix) && !strings.HasPrefix(change.Subject, state.ChatPrefix)
		}
		if polled {
			s.arrange(ctx)
		}
		s.keepDesks(s.indexes, polled)
		s.relay()
		polled = false
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changes.Ready:
			time.Sleep(gather)
		case <-s.mailed:
		case <-ticker.C:
			polled = true
		}
	}
}

// arrange opens and closes the listeners, as the agents, secrets and settings now ask.
func (s *Service) arrange(ctx context.Context) {
	settings, err := home.Load()
	if err != nil {
		return // they are being edited
	}
	next := &routes{map[string][]hook{}, map[account][]audience{}}
	for l, index := range s.indexes {
		mentions := map[string][]mentioned{}
		for _, agent := range index.Agents {
			for _, trigger := range agent.Def.Triggers {
				if !agent.Listens() {
					break
				}
				switch trigger.Type {
				case definition.Mention:
					mentions[trigger.Source] = append(mentions[trigger.Source], mentioned{agent, trigger.Channels})
				case definition.Webhook:
					for name := range map[string]bool{agent.Name: true, agent.Inbox(): true} {
						path := standing.WebhookPath(l.Fleet.Topic(), name)
						next.hooks[path] = append(next.hooks[path], hook{l, agent, trigger, s.secret(l, trigger.Secrets()[0])})
					}
				}
			}
		}
		for _, source := range []string{definition.Slack, definition.Discord} {
			people := settings.List(home.ChatPeople.For(source))
			if len(people)+len(mentions[source]) == 0 {
				continue
			} else if login, ok := s.accountOf(l, source, settings); ok {
				next.audience[login] = append(next.audience[login], audience{l, mentions[source], people})
			}
		}
	}
	s.routes.Store(next)
	s.keepBots(ctx, next)
	if len(next.hooks) == 0 {
		s.listen("")
	} else {
		s.listen(settings.Get(home.WebhookListen))
	}
}

// secret returns one of this machine's secrets, or "".
func (s *Service) secret(l *ledger.Ledger, name string) string {
	sealed := lead.Sealed(l, name, s.device)
	if _, known := s.unsealed[sealed]; !known && sealed != "" {
		value, err := vault.Unseal(l.Home(), sealed)
		s.warn("cannot open the secret "+name, err)
		s.unsealed[sealed] = value
	}
	return s.unsealed[sealed]
}

// announce tells the person of a listener that does not work, once a day.
func (s *Service) announce(l *ledger.Ledger, trouble string) {
	s.warn("cannot post a notice", lead.Notice(l, time.Now().UTC().Format(time.DateOnly)+trouble, "standing", trouble, ""))
}

func (s *Service) warn(what string, err error) {
	if err != nil {
		s.log.Warn(what, "error", err)
	}
}
