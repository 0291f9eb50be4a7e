package runner

import (
	"cmp"
	"context"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

const (
	probeTimeout = time.Minute
	reprobeFound = 6 * time.Hour
	reprobeOther = time.Minute
	// driftPause spaces out the posts of figures that change all the time.
	driftPause = time.Second
)

// A shop posts the machine's offer in each fleet.
type shop struct {
	runner *Runner
	// changed is for what a spawn depends on, and drifted for what is only shown.
	changed, drifted cue
	probing          sync.WaitGroup

	mu     sync.Mutex
	probes map[string]*probe // by tool
	limits []state.Limit
	posted map[*ledger.Ledger]state.Offer
}

type probe struct {
	command string
	running bool
	at      time.Time
	info    *harness.Info // nil if the tool is not usable
}

func newShop(r *Runner) *shop {
	return &shop{runner: r, changed: newCue(), drifted: newCue(), probes: map[string]*probe{}, posted: map[*ledger.Ledger]state.Offer{}}
}

func (s *shop) serve(ctx context.Context) {
	defer s.probing.Wait()
	ticker := time.NewTicker(driftPause)
	defer ticker.Stop()
	const ticksPerLook = 5
	for ticks := 0; ; {
		s.publish(ctx)
		for waiting := true; waiting; {
			select {
			case <-ctx.Done():
				return
			case <-s.changed:
				waiting = false
			case <-ticker.C:
				ticks++
				waiting = ticks%ticksPerLook != 0 && len(s.drifted) == 0
			}
		}
	}
}

// Handle gives the runner's verbs their meaning.
func (r *Runner) Handle(server *control.Server) {
	control.Offer.Handle(server, func(ctx context.Context, _ control.Nothing, _ func(string)) (state.Offer, error) { return r.offer(ctx) })
	control.CanConfine.Handle(server, func(context.Context, control.Nothing, func(string)) (control.Nothing, error) {
		return control.Nothing{}, r.sandbox.check(true)
	})
}

// offer looks again for whatever is missing, and returns what the machine offers
// once that is posted.
func (r *Runner) offer(ctx context.Context) (state.Offer, error) {
	r.hub.Look()
	s := r.shop
	s.mu.Lock()
	maps.DeleteFunc(s.probes, func(_ string, p *probe) bool { return !p.running && p.info == nil })
	s.mu.Unlock()
	for {
		if offer := s.publish(context.WithoutCancel(ctx)); !offer.Probing {
			return offer, nil
		}
		if !sleep(ctx, 10*time.Millisecond) {
			return state.Offer{}, ctx.Err()
		}
	}
}

func (s *shop) publish(ctx context.Context) state.Offer {
	r := s.runner
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.drifted:
	default:
	}
	offer, ledgers := s.stock(ctx, r.reload()), r.hub.Ledgers()
	maps.DeleteFunc(s.posted, func(l *ledger.Ledger, _ state.Offer) bool { return !slices.Contains(ledgers, l) })
	for _, l := range ledgers {
		own := offer
		if len(offer.Repos) == 0 || tasks.CheckPrivate(l) != nil {
			own = state.Offer{}
		}
		last, known := s.posted[l]
		standing, isPosted := ledger.Posted[state.Offer](l, r.device, r.device)
		if !known && s.limits == nil {
			s.limits = standing.Limits // from before the node restarted
		}
		var err error
		if own.Repos != nil {
			own.Meters, own.Limits = r.meters(l), slices.Clone(s.limits)
		}
		if own.Repos == nil && isPosted {
			err = ledger.Unpost[state.Offer](l, r.device)
		} else if own.Repos != nil && (!isPosted || !reflect.DeepEqual(own, last)) {
			err = l.Post(r.device, own)
		}
		if err != nil {
			r.log.Warn("cannot post this machine's offer", "fleet", l.Fleet.Topic(), "error", err)
			continue
		}
		s.posted[l] = own
	}
	return offer
}

// stock starts no tool on a machine that takes no work.
func (s *shop) stock(ctx context.Context, settings home.Settings) state.Offer {
	slots, busy := s.runner.load()
	list, _ := repos.List(s.runner.home) // `fleet repo list` says what is wrong with it
	if slices.ContainsFunc(list, func(repo repos.Repo) bool { return !repo.Unconfined }) && s.runner.sandbox.check(false) != nil {
		list = slices.DeleteFunc(list, func(repo repos.Repo) bool { return !repo.Unconfined })
	}
	offer := state.Offer{Name: home.Machine(), Repos: repos.Names(list), Slots: slots, Free: max(0, slots-busy)}
	if len(list) == 0 {
		return offer
	}
	for _, name := range s.runner.parts.Tools(settings) {
		p := s.probe(ctx, settings, name)
		offer.Probing = offer.Probing || p.running && p.at.IsZero()
		if p.info == nil {
			continue
		}
		tool := state.ToolOffer{Name: name, Models: slices.Clone(p.info.Models)}
		if len(tool.Models) > 0 {
			tool.Models = append(tool.Models, strings.Fields(strings.ReplaceAll(settings.Get(home.ToolModels.For(name)), ",", " "))...)
		}
		offer.Tools = append(offer.Tools, tool)
	}
	return offer
}

func (s *shop) probe(ctx context.Context, settings home.Settings, name string) *probe {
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
		if err != nil && command != "" && p.at.IsZero() {
			s.runner.log.Warn("a tool cannot be used", "tool", name, "error", err)
		}
		if p.running, p.at, p.info = false, time.Now(), &info; err != nil {
			p.info = nil
		}
		s.changed.give()
	})
	return p
}

// meters returns what the running tasks have used since their last record.
func (r *Runner) meters(l *ledger.Ledger) map[string]state.Meter {
	meters := map[string]state.Meter{}
	for _, a := range r.everyActor() {
		if now := a.snapshot(); a.ledger == l && now.live.process != off && now.live.meter != now.task.Meter {
			meters[a.id] = now.live.meter
		}
	}
	return meters
}

// noteLimit keeps the latest word on each window. One with no name is a refusal
// that named none.
func (s *shop) noteLimit(tool string, limit harness.Limit) {
	noted := state.Limit{Tool: tool, Window: cmp.Or(limit.Window, "unknown"), Reached: limit.Used >= 1, Seen: protocol.At(time.Now())}
	if limit.Used >= 0 {
		noted.UsedPercent = new(100 * limit.Used)
	}
	if !limit.Resets.IsZero() {
		noted.Resets = protocol.At(limit.Resets)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit.Window == "" && slices.ContainsFunc(s.limits, func(l state.Limit) bool { return l.Tool == tool && l.Reached && l.Resets == noted.Resets }) {
		return
	}
	s.limits = append(slices.DeleteFunc(s.limits, func(l state.Limit) bool {
		return l.Tool == tool && (l.Window == noted.Window || l.Window == "unknown")
	}), noted)
	s.changed.give()
}
