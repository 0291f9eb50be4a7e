// Package schedule says when recurring work is due. It keeps no state: its
// caller records which slot was last dealt with, and uses the slot as the retry
// key of the run.
package schedule

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/robfig/cron/v3"
)

// A Cron is a cron schedule on the wall clock of one time zone.
//
// When the clocks go forward, a time that is skipped runs as they change. When
// they go back, a time that is repeated runs the first time. A schedule that
// runs every hour simply goes on through both.
type Cron struct {
	// wall works in UTC, which stands for a wall clock that never changes.
	wall *cron.SpecSchedule
	zone *time.Location
}

// Zone finds a time zone by its IANA name. "" is this machine's.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("unknown time zone %.60q: use a name such as Europe/Berlin or UTC", name)
	}
	return zone, nil
}

// Parse reads five cron fields, or a word such as @daily.
func Parse(spec, zoneName string) (Cron, error) {
	zone, err := Zone(zoneName)
	if err != nil {
		return Cron{}, err
	}
	const usage = "use minute, hour, day, month and weekday, such as 30 9 * * mon-fri"
	if strings.Contains(spec, "=") {
		return Cron{}, fmt.Errorf("bad schedule %.60q: give the time zone by itself, and %s", spec, usage)
	}
	parsed, err := cron.ParseStandard(sundayAsZero(spec))
	if err != nil {
		return Cron{}, fmt.Errorf("bad schedule %.60q (%w): %s", spec, err, usage)
	}
	wall, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return Cron{}, fmt.Errorf("bad schedule %.60q: %s", spec, usage)
	}
	wall.Location = time.UTC
	if wall.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return Cron{}, fmt.Errorf("the schedule %.60q names a day that never comes", spec)
	}
	return Cron{wall, zone}, nil
}

// Daily returns the schedule of a time of day, such as 04:00.
func Daily(clock, zoneName string) (Cron, error) {
	at, err := time.Parse("15:04", clock)
	if err != nil {
		return Cron{}, fmt.Errorf("%.60q is not a time of day: use hours and minutes, such as 04:00", clock)
	}
	return Parse(fmt.Sprintf("%d %d * * *", at.Minute(), at.Hour()), zoneName)
}

// sundayAsZero allows weekday 7, as crontab does and the parser does not.
func sundayAsZero(spec string) string {
	fields := strings.Fields(spec)
	if len(fields) == 5 {
		days := strings.Split(fields[4], ",")
		for i, day := range days {
			if from, toSunday := strings.CutSuffix(day, "-7"); day == "7" || day == "7-7" {
				days[i] = "0"
			} else if toSunday {
				days[i] = from + "-6,0"
			}
		}
		fields[4] = strings.Join(days, ",")
	}
	return strings.Join(fields, " ")
}

// Next returns the first slot after a moment.
func (c Cron) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	hourly := c.wall.Hour&everyHour == everyHour
	// Each pass looks at one stretch of time in which the clocks do not change.
	for from := after.In(c.zone); ; {
		start, end := from.ZoneBounds()
		if !end.IsZero() && !end.After(from) { // past the zone's table, Go ends a leap year a day early
			end = end.Add(24 * time.Hour)
		}
		offset, passed := offsetAt(from), after.UTC().Add(offsetAt(from))
		if !start.IsZero() {
			earlier := offsetAt(start.Add(-time.Second))
			if hourly {
				earlier = offset
			}
			// The wall clock had got this far before it was changed.
			if reached := start.UTC().Add(earlier - time.Second); start.After(after) || reached.After(passed) {
				passed = reached
			}
		}
		wall := c.wall.Next(passed)
		if wall.IsZero() {
			return wall
		}
		if slot := wall.Add(-offset); slot.Before(start) {
			return start
		} else if end.IsZero() || slot.Before(end) {
			return slot.In(c.zone)
		}
		from = end
	}
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
