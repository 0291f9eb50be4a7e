package trigger

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
)

// An account is one bot's login. Fleets that share it share one connection, since
// Slack gives each event to only one.
type account struct{ source, api, token, appToken string }

func (s *Service) accountOf(l *ledger.Ledger, source string, settings home.Settings) (login account, ok bool) {
	names := definition.Trigger{Source: source}.Secrets()
	login = account{source, settings.Get(home.ChatAPI.For(source)), s.secret(l, names[0]), s.secret(l, names[len(names)-1])}
	return login, login.token != "" && login.appToken != ""
}

// An audience is who, in one fleet, hears a bot.
type audience struct {
	ledger *ledger.Ledger
	agents []mentioned
	people []string
}

type mentioned struct {
	agent    *standing.Agent
	channels []string
}

type bot struct {
	platform
	ctx  context.Context
	stop context.CancelFunc
	// sending holds the subjects whose answers are on their way.
	sending sync.Map
}

func (s *Service) keepBots(ctx context.Context, now *routes) {
	for login, b := range s.bots {
		if now.audience[login] == nil {
			b.stop()
			delete(s.bots, login)
		}
	}
	for login := range now.audience {
		if s.bots[login] != nil {
			continue
		}
		b := &bot{platform: newSlack(login)}
		if login.source == definition.Discord {
			b.platform = newDiscord(login)
		}
		b.ctx, b.stop = context.WithCancel(ctx)
		s.bots[login] = b
		s.helpers.Go(func() { s.stayConnected(login, b) })
	}
}

func (s *Service) stayConnected(login account, b *bot) {
	for pause := time.Second; ; pause = min(2*pause, 5*time.Minute) {
		began := time.Now()
		err := b.listen(b.ctx, func(r remark) error { return s.hear(login, r) })
		if b.ctx.Err() != nil {
			return
		}
		if time.Since(began) > time.Hour {
			pause = time.Second // the login was good, so earlier failures no longer count
		}
		s.warn("cannot reach "+login.source, err)
		no, refused := errors.AsType[refusal](err)
		if refused {
			s.announceTo(login, "The bot cannot connect to "+login.source+": "+label(no.Error())+". Check its tokens and the app's settings.")
		} else if pause > 10*time.Second {
			s.announceTo(login, "The bot cannot reach "+login.source+": see the node's log.")
		}
		if no.final || !pace.Sleep(b.ctx, pause) {
			return
		}
	}
}

func (s *Service) announceTo(login account, trouble string) {
	for _, each := range s.routes.Load().audience[login] {
		s.announce(each.ledger, trouble)
	}
}

// hear stores a remark: for the agents that listen in its channel or, where none
// does, for the lead. There it is input, and so can approve or confirm nothing.
func (s *Service) hear(login account, r remark) (err error) {
	route, taken := strings.Join([]string{login.source, r.place, r.thread}, " "), false
	all := s.routes.Load().audience[login]
	for _, each := range all {
		for _, m := range each.agents {
			if !slices.Contains(m.channels, r.channel) {
				continue
			}
			taken = true
			call := state.Call{Cause: state.ByMention, From: label(login.source + " " + r.user), Text: r.text, Route: route}
			if err := s.call(each.ledger, m.agent, login.source+" "+r.id, call); err != nil {
				return err
			}
		}
	}
	for _, each := range all {
		if !taken && slices.Contains(each.people, r.user) && strings.TrimSpace(r.text) != "" && lead.Office(each.ledger).Held() {
			if _, err := lead.Say(each.ledger, login.source, r.id, state.Remark{Voice: state.InputVoice, Text: fit(r.text), Topic: login.source, Ref: route}); err != nil {
				return err
			}
		}
	}
	return nil
}
