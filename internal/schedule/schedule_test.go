package schedule

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func at(text string) time.Time {
	moment, err := time.Parse("2006-01-02 15:04 -0700", text)
	if err != nil {
		panic(err)
	}
	return moment
}

func TestSlots(t *testing.T) {
	for name, c := range map[string]struct {
		spec, zone, after string
		want              []string
	}{
		"the same wall time on both sides of a change": {"0 4 * * *", "Europe/Berlin", "2027-03-27 00:00 +0100", []string{"2027-03-27 04:00 +0100", "2027-03-28 04:00 +0200"}},
		"a skipped time runs as the clocks change":     {"30 2 * * *", "America/New_York", "2027-03-13 12:00 -0500", []string{"2027-03-14 03:00 -0400", "2027-03-15 02:30 -0400"}},
		"two skipped times run once":                   {"0,30 2,3 * * *", "America/New_York", "2027-03-14 00:00 -0500", []string{"2027-03-14 03:00 -0400", "2027-03-14 03:30 -0400"}},
		"a repeated time runs once":                    {"30 1 * * *", "America/New_York", "2027-11-07 00:00 -0400", []string{"2027-11-07 01:30 -0400", "2027-11-08 01:30 -0500"}},
		"and not again from inside the repeat":         {"30 1 * * *", "America/New_York", "2027-11-07 01:10 -0500", []string{"2027-11-08 01:30 -0500"}},
		"an hourly one goes on through the repeat":     {"30 * * * *", "America/New_York", "2027-11-07 01:00 -0400", []string{"2027-11-07 01:30 -0400", "2027-11-07 01:30 -0500", "2027-11-07 02:30 -0500"}},
		"and through the gap":                          {"30 * * * *", "America/New_York", "2027-03-14 01:00 -0500", []string{"2027-03-14 01:30 -0500", "2027-03-14 03:30 -0400"}},
		"a change at midnight":                         {"@daily", "America/Santiago", "2027-09-04 12:00 -0400", []string{"2027-09-05 01:00 -0300", "2027-09-06 00:00 -0300"}},
		"a change of half an hour":                     {"15 2 * * *", "Australia/Lord_Howe", "2027-10-02 12:00 +1030", []string{"2027-10-03 02:30 +1100", "2027-10-04 02:15 +1100"}},
		"seven is Sunday":                              {"0 9 * * 6-7", "UTC", "2027-01-01 00:00 +0000", []string{"2027-01-02 09:00 +0000", "2027-01-03 09:00 +0000", "2027-01-09 09:00 +0000"}},
		"a leap day":                                   {"0 0 29 feb *", "Europe/Berlin", "2027-01-01 00:00 +0100", []string{"2028-02-29 00:00 +0100", "2032-02-29 00:00 +0100"}},
		"the end of a leap year":                       {"0 4 * * *", "Europe/Berlin", "2040-12-30 12:00 +0100", []string{"2040-12-31 04:00 +0100", "2041-01-01 04:00 +0100"}},
	} {
		t.Run(name, func(t *testing.T) {
			cron, err := Parse(c.spec, c.zone)
			require.NoError(t, err)
			slot := at(c.after)
			for _, want := range c.want {
				slot = cron.Next(slot)
				require.Equal(t, want, slot.Format("2006-01-02 15:04 -0700"))
			}
		})
	}
}

func TestADailyJobRunsOnceEachDayInAnyZone(t *testing.T) {
	zones := []string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Havana", "Africa/Casablanca", "Asia/Kolkata"}
	rapid.Check(t, func(t *rapid.T) {
		clock := time.Date(0, 1, 1, rapid.IntRange(0, 22).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute"), 0, 0, time.UTC)
		cron, err := Daily(clock.Format("15:04"), rapid.SampledFrom(zones).Draw(t, "zone"))
		require.NoError(t, err)
		slot := time.Date(rapid.IntRange(2026, 2044).Draw(t, "year"), 1, 1, 0, 0, -1, 0, cron.zone)
		for day := 1; day <= 365; day++ {
			if slot = cron.Next(slot); slot.YearDay() != day {
				t.Fatalf("run %d is at %v", day, slot)
			}
		}
	})
}

func TestBadSchedulesSayWhy(t *testing.T) {
	for spec, want := range map[string]string{"": "use minute", "* * * *": "use minute", "61 * * * *": "61", "@every 1s": "use minute", "TZ=x": "time zone", "0 0 30 2 *": "never comes"} {
		_, err := Parse(spec, "UTC")
		require.ErrorContains(t, err, want, spec)
	}
	_, err := Daily("4am", "")
	require.ErrorContains(t, err, "such as 04:00")
	_, err = Daily("4:00", "Mars/Olympus")
	require.ErrorContains(t, err, "unknown time zone")
}

func TestDue(t *testing.T) {
	nightly, err := Daily("04:00", "UTC")
	require.NoError(t, err)
	day := func(text string) time.Time { return at("2027-01-" + text + " +0000") }
	var none time.Time
	for name, c := range map[string]struct {
		job             Job
		now, slot, next time.Time
	}{
		"early":                        {Job{Last: day("01 04:00")}, day("02 03:59"), none, day("02 04:00")},
		"on time":                      {Job{Last: day("01 04:00")}, day("02 04:00"), day("02 04:00"), day("03 04:00")},
		"done":                         {Job{Last: day("02 04:00")}, day("02 04:01"), none, day("03 04:00")},
		"one late run after downtime":  {Job{Last: day("01 04:00")}, day("20 23:00"), day("20 04:00"), day("21 04:00")},
		"just in time":                 {Job{GiveUp: 3 * time.Hour}, day("02 07:00"), day("02 04:00"), day("03 04:00")},
		"given up":                     {Job{GiveUp: 3 * time.Hour}, day("02 07:01"), none, day("03 04:00")},
		"no overlap":                   {Job{Last: day("01 04:00"), Running: true}, day("02 04:00"), none, day("03 04:00")},
		"waits its turn":               {Job{Last: day("01 04:00"), Delay: time.Minute}, day("02 04:00"), none, day("02 04:01")},
		"a clock that was set back":    {Job{Last: day("03 04:00")}, day("02 05:00"), none, day("04 04:00")},
		"made after the slot of today": {Job{Last: day("02 04:30")}, day("02 04:31"), none, day("03 04:00")},
	} {
		c.job.Cron = nightly
		slot, next := c.job.Due(c.now)
		require.True(t, slot.Equal(c.slot) && next.Equal(c.next), "%s: got %v and %v", name, slot, next)
	}
}

func TestLoopRunsEachSlotOnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cron, err := Parse("*/20 * * * *", "UTC")
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 61*time.Minute)
		defer cancel()
		job, started := Job{Cron: cron, Last: time.Now(), Delay: 7 * time.Second}, []string{}
		_ = Loop(ctx, nil, func(now time.Time) time.Time {
			slot, next := job.Due(now)
			if !slot.IsZero() {
				job.Last, started = slot, append(started, now.UTC().Format(time.TimeOnly))
			}
			return next
		})
		require.True(t, slices.Equal(started, []string{"00:20:07", "00:40:07", "01:00:07"}), "%v", started)
	})
}
