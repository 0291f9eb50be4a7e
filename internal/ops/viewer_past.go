package ops

import (
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// A Past is what a long-lived viewer keeps of one fleet's history between its
// sessions, so that it reads each pack once. Its zero value is ready, for one goroutine.
type Past struct {
	activity *state.Activity
	packs    map[string]bool
	records  map[string]int // how many each open subject had
}

func (p *Past) activityIn(l *ledger.Ledger) *state.Activity {
	if p.activity == nil {
		p.activity, p.packs = state.NewActivity(), map[string]bool{}
	}
	if packs := l.Packs(); len(packs) != len(p.packs) { // none ever goes
		for _, pack := range packs {
			if !p.packs[pack] {
				p.activity.Add(l.Packed(pack, state.ActivityPrefixes()...))
				p.packs[pack] = true
			}
		}
	}
	records := make(map[string]int, len(p.records))
	for _, prefix := range state.ActivityPrefixes() {
		for _, subject := range l.Subjects(prefix) {
			if records[subject] = l.Count(subject); records[subject] != p.records[subject] {
				p.activity.Add(l.About(subject))
			}
		}
	}
	p.records = records
	return p.activity
}
