package schedule

import (
	"context"
	"time"
)

// A Job is recurring work, and how it stands.
type Job struct {
	Cron Cron
	// Last is the latest slot that was run or, before the first, when the job was made.
	Last time.Time
	// Running holds the next run back until this one has ended.
	Running bool
	// Delay starts each run this long after its slot, to keep jobs apart.
	Delay time.Duration
	// GiveUp drops a run that would start this much too late. 0 never does.
	GiveUp time.Duration
}

// Due returns the slot to run now, or the zero time, and when the next run is
// to start. However many slots were missed, only the latest is due.
func (j Job) Due(now time.Time) (slot, next time.Time) {
	now = now.Add(-j.Delay)
	since := j.Last
	if oldest := now.Add(-j.GiveUp - 1); j.GiveUp > 0 && oldest.After(since) {
		since = oldest
	}
	if !j.Running {
		slot = j.Cron.latest(since, now)
	}
	if since.After(now) { // the clock was set back, and no slot runs twice
		now = since
	}
	return slot, j.Cron.Next(now).Add(j.Delay)
}

// latest returns the last slot in (since, until]. It looks back over a span that
// doubles, so that a year's downtime does not cost a year of slots.
func (c Cron) latest(since, until time.Time) (slot time.Time) {
	const longest = 10 * 365 * 24 * time.Hour
	for span, whole := time.Minute, false; slot.IsZero() && !whole && span < longest; span *= 2 {
		from := until.Add(-span)
		whole = !from.After(since)
		if whole {
			from = since
		}
		for next := c.Next(from); !next.IsZero() && !next.After(until); next = c.Next(next) {
			slot = next
		}
	}
	return slot
}

// Loop calls look at once, at the time that it returns (the zero time for none),
// and whenever changed receives, until ctx ends. It also looks every minute: a
// timer stands still while a machine sleeps, and knows nothing of a clock that is set.
func Loop(ctx context.Context, changed <-chan struct{}, look func(now time.Time) (next time.Time)) error {
	for {
		pause := time.Minute
		if next := look(time.Now().Round(0)); !next.IsZero() {
			pause = min(pause, time.Until(next))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-time.After(pause):
		}
	}
}

// Sooner returns the earlier of two times. It takes the zero time for never.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
