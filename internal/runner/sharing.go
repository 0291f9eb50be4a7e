package runner

import "github.com/fleetfs/fleet/internal/home"

// reload reads the settings. A file that is being edited changes nothing.
func (r *Runner) reload() home.Settings {
	settings, err := home.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil || r.settings == nil {
		r.settings = settings
		if slots := maxAgents(settings); slots != r.slots {
			r.slots = slots
			r.share()
		}
	}
	return r.settings
}

func (r *Runner) currentSettings() home.Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.settings
}

// ask states an actor's demand, and returns whether it has a slot.
func (r *Runner) ask(a *actor, wanted demand) bool {
	if roleOf(a.snapshot().task).resident {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if a.bid.demand != wanted {
		a.bid.demand = wanted
		r.share()
	}
	return a.bid.granted
}

// share allots the slots, and wakes those whose lot has changed. It needs the lock.
func (r *Runner) share() {
	actors, bids := r.listActors(), r.bids()
	had := map[*actor]bool{}
	for _, a := range actors {
		had[a] = a.bid.granted
	}
	allot(bids, r.slots)
	for _, a := range actors {
		if had[a] != a.bid.granted {
			a.poked.Give()
		}
	}
	r.advertiser.drifted.Give()
}

func (r *Runner) bids() (bids []*bid) {
	for _, a := range r.listActors() {
		bids = append(bids, &a.bid)
	}
	return bids
}

// load returns the slots, and how many tasks hold or want one for work.
func (r *Runner) load() (slots, busy int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, b := range r.bids() {
		if b.demand == holdsBusy || b.demand == wantsSlot {
			busy++
		}
	}
	return r.slots, busy
}
