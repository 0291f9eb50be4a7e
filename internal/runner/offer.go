package runner

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

const (
	probeTimeout = time.Minute
	reprobeFound = 6 * time.Hour
	reprobeOther = time.Minute
	// driftPause spaces out the posts of figures that change all the time.
	driftPause = time.Second
)

// An advertiser posts the machine's offer in each fleet.
type advertiser struct {
	runner *Runner
	// changed is for what a spawn depends on, and drifted for what is only shown.
	changed, drifted pace.Cue
	probing          sync.WaitGroup

	mu     sync.Mutex
	probes map[string]*probe // by tool
	limits []state.Limit
	posted map[*ledger.Ledger]state.Offer
}

func newAdvertiser(r *Runner) *advertiser {
	return &advertiser{
		runner: r, changed: pace.NewCue(), drifted: pace.NewCue(), probes: map[string]*probe{},
		posted: map[*ledger.Ledger]state.Offer{},
	}
}

func (s *advertiser) serve(ctx context.Context) {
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
	control.Aside.Handle(server, r.aside)
	control.StopAside.Handle(server, r.stopAside)
	control.Survey.Handle(server, r.survey)
	control.CanConfine.Handle(server, func(context.Context, control.Nothing, func(string)) (control.Nothing, error) {
		return control.Nothing{}, confine.Check()
	})
}

// offer looks again for whatever is missing, and returns what the machine offers
// once that is posted.
func (r *Runner) offer(ctx context.Context) (state.Offer, error) {
	r.hub.Look()
	s := r.advertiser
	s.mu.Lock()
	maps.DeleteFunc(s.probes, func(_ string, p *probe) bool { return !p.running && p.info == nil })
	s.mu.Unlock()
	for {
		if offer := s.publish(context.WithoutCancel(ctx)); !offer.Probing {
			return offer, nil
		}
		if !pace.Sleep(ctx, 10*time.Millisecond) {
			return state.Offer{}, ctx.Err()
		}
	}
}

func (s *advertiser) publish(ctx context.Context) state.Offer {
	r := s.runner
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.drifted:
	default:
	}
	offer, ledgers := s.currentOffer(ctx, r.reload()), r.hub.Ledgers()
	maps.DeleteFunc(s.posted, func(l *ledger.Ledger, _ state.Offer) bool { return !slices.Contains(ledgers, l) })
	for _, l := range ledgers {
		own := offer
		if len(offer.Repos) == 0 && !r.wantsTools(l) || tasks.CheckPrivate(l) != nil {
			own = state.Offer{}
		}
		last, known := s.posted[l]
		earlier, isPosted := ledger.Posted[state.Offer](l, r.device, r.device)
		if !known && s.limits == nil {
			s.limits = earlier.Limits // from before the node restarted
		}
		var err error
		if own.Name != "" {
			own.Meters, own.Limits = r.meters(l), slices.Clone(s.limits)
		}
		if own.Name == "" && isPosted {
			err = ledger.Unpost[state.Offer](l, r.device)
		} else if own.Name != "" && (!isPosted || !reflect.DeepEqual(own, last)) {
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

// PostOffer has the machine's offer posted soon.
func (r *Runner) PostOffer() { r.advertiser.changed.Give() }
