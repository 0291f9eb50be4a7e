package runner

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
)

const longestFault = 500

type probe struct {
	command string
	running bool
	at      time.Time
	info    *harness.Info // nil if the tool is not usable
	fault   string        // why not, unless it is only that no one has installed it
}

func (r *Runner) survey(ctx context.Context, topic string, _ func(string)) (state.Offer, error) {
	r.surveyed.Store(topic, true)
	return r.offer(ctx)
}

// wantsTools reports whether a fleet has, or is about to get, a standing agent here.
func (r *Runner) wantsTools(l *ledger.Ledger) bool {
	_, surveyed := r.surveyed.Load(l.Fleet.Topic())
	return surveyed || standing.Hosts(l, r.device)
}

// currentOffer starts no tool on a machine that takes no work.
func (s *advertiser) currentOffer(ctx context.Context, settings home.Settings) state.Offer {
	slots, busy := s.runner.load()
	list, _ := repos.List(s.runner.home) // `fleet repo list` says what is wrong with it
	list = slices.DeleteFunc(list, func(repo repos.Repo) bool { return !repo.Unconfined && confine.Available() != nil })
	offer := state.Offer{Name: home.Machine(), Repos: repos.Names(list), Slots: slots, Free: max(0, slots-busy)}
	if len(list) == 0 && !slices.ContainsFunc(s.runner.hub.Ledgers(), s.runner.wantsTools) {
		return offer
	}
	for _, name := range s.runner.parts.Tools(settings) {
		p := s.probe(ctx, settings, name)
		offer.Probing = offer.Probing || p.running && p.at.IsZero()
		if p.fault != "" {
			if offer.Unusable == nil {
				offer.Unusable = map[string]string{}
			}
			offer.Unusable[name] = p.fault
		}
		if p.info == nil {
			continue
		}
		tool := state.ToolOffer{
			Name: name, Models: slices.Clone(p.info.Models),
			Efforts: slices.Compact(slices.Sorted(slices.Values(p.info.Efforts))),
		}
		if len(tool.Models) > 0 {
			tool.Models = append(tool.Models, settings.List(home.ToolModels.For(name))...)
		}
		offer.Tools = append(offer.Tools, tool)
	}
	return offer
}

func (s *advertiser) probe(ctx context.Context, settings home.Settings, name string) *probe {
	p, command := s.probes[name], settings.Get(home.ToolCommand.For(name))
	if p == nil || p.command != command {
		p = &probe{command: command}
		s.probes[name] = p
	}
	if age := time.Since(p.at); p.running || p.info != nil && age < reprobeFound || age < reprobeOther {
		return p
	}
	p.running = true
	s.probing.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		var info harness.Info
		driver, err := s.runner.parts.Find(settings, name)
		if err == nil {
			info, err = driver.Probe(ctx, os.Environ())
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		p.fault = ""
		if err != nil && (command != "" || !harness.IsAbsent(err)) {
			p.fault = clip(err.Error(), longestFault)
			if p.at.IsZero() {
				s.runner.log.Warn("a tool cannot be used", "tool", name, "error", err)
			}
		}
		p.running, p.at, p.info = false, time.Now(), &info
		if err != nil {
			p.info = nil
		}
		s.changed.Give()
	})
	return p
}
