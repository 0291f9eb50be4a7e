package standing

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/schedule"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A Slot is a scheduled run. Its id is the same whenever it is worked out, so the
// run's record, archived or not, is what keeps it from firing twice.
type Slot struct {
	ID   string
	Call state.Call
}

// Due returns the slots that an agent's schedules last reached, and when the next
// one comes. While a scheduled run is open, none is due.
func Due(agent *Agent, runs []*state.Run, settings home.Settings, now time.Time) (slots []Slot, next time.Time) {
	running := slices.ContainsFunc(runs, func(r *state.Run) bool { return r.Cause == state.ByCron && r.End == nil })
	for _, trigger := range agent.Def.Triggers {
		if trigger.Type != definition.Cron || agent.Mode != state.Active {
			continue
		}
		cron, err := schedule.Parse(trigger.Schedule, cmp.Or(trigger.Timezone, settings.Get(home.TimeZone)))
		if err != nil {
			continue // both were checked as they were read
		}
		idOf := func(at protocol.Timestamp) string {
			return protocol.DerivedID(agent.Agent, trigger.Schedule, trigger.Timezone, trigger.Message, string(at))
		}
		job := schedule.Job{Cron: cron, Last: agent.Since.Time(), Running: running}
		for _, run := range runs {
			if at := protocol.Timestamp(run.From); run.Cause == state.ByCron && at.Time().After(job.Last) && run.ID == idOf(at) {
				job.Last = at.Time()
			}
		}
		slot, following := job.Due(now)
		if at := protocol.At(slot); !slot.IsZero() {
			slots = append(slots, Slot{idOf(at), state.Call{Cause: state.ByCron, From: string(at), Text: trigger.Message}})
		}
		next = schedule.Sooner(next, following)
	}
	return slots, next
}
