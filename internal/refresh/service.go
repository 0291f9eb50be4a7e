package refresh

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/schedule"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// Nightly returns the job of a fleet's nightly refresh, unless that is off or
// the fleet has never had a lead. place is the fleet's among those of its host.
func Nightly(l *ledger.Ledger, settings home.Settings, place int) (job schedule.Job, on bool) {
	cron, off := schedule.Daily(settings.Get(home.MemoryRefresh), settings.Get(home.TimeZone))
	job = schedule.Job{Cron: cron, Delay: time.Duration(place) * time.Minute, GiveUp: 3 * time.Hour}
	host := state.OfficeOf(l.About(state.Lead)).Host
	for _, r := range All(l) {
		if job.Running = job.Running || r.End == nil && r.Host == host; r.Slot.Time().After(job.Last) {
			job.Last = r.Slot.Time()
		}
	}
	return job, off == nil && host != ""
}

// A Service is the part of a node that starts the refreshes that it hosts, and
// sees them to their end.
type Service struct {
	hub    *ledger.Hub
	device string
	log    *slog.Logger
	// skipped holds, for each fleet, the last slot at which nothing had been said.
	skipped map[string]time.Time
}

// NewService returns the service of the machine with a device id.
func NewService(hub *ledger.Hub, device string, log *slog.Logger) *Service {
	return &Service{hub, device, log, map[string]time.Time{}}
}

func (*Service) String() string { return "refresh" }

// Serve runs until ctx ends.
func (s *Service) Serve(ctx context.Context) error {
	changes := s.hub.Subscribe(state.RefreshSubject, state.TaskSubject(TaskName("")))
	defer changes.Close()
	return schedule.Loop(ctx, changes.Ready, func(now time.Time) time.Time {
		changes.Take()
		settings, err := home.Load()
		if err != nil { // it is being edited, and may say that the refresh is off
			settings = home.Settings{home.MemoryRefresh.Key: "off"}
		}
		return s.look(s.hub.Ledgers(), settings, now)
	})
}

func (s *Service) look(ledgers []*ledger.Ledger, settings home.Settings, now time.Time) (wake time.Time) {
	slices.SortFunc(ledgers, func(a, b *ledger.Ledger) int { return cmp.Compare(a.Fleet.Topic(), b.Fleet.Topic()) })
	place := 0
	var latest time.Time // when a nightly one last began here
	for _, l := range ledgers {
		for _, r := range All(l) {
			if r.Host == s.device && r.Slot != "" && r.Created.Time().After(latest) && r.Created.Time().Before(now) {
				latest = r.Created.Time()
			}
		}
	}
	for _, l := range ledgers {
		var err error
		for _, r := range All(l) {
			if r.End == nil && r.Host == s.device {
				err = errors.Join(err, advance(l, r, now))
			}
		}
		if job, on := Nightly(l, settings, place); on && state.OfficeOf(l.About(state.Lead)).Host == s.device {
			place++
			slot, next := job.Due(now)
			// After downtime all are due at once, and are still kept apart.
			if apart := latest.Add(time.Minute); slot.After(s.skipped[l.Fleet.Topic()]) && now.Before(apart) {
				next = apart
			} else if slot.After(s.skipped[l.Fleet.Topic()]) {
				if _, beginErr := Begin(l, slot, ""); errors.Is(beginErr, ErrNothingSaid) {
					s.skipped[l.Fleet.Topic()] = slot
				} else {
					latest, err = now, errors.Join(err, beginErr)
				}
			}
			if wake.IsZero() || next.Before(wake) {
				wake = next
			}
		}
		if err != nil {
			s.log.Warn("cannot refresh memory", "fleet", l.Fleet.Topic(), "error", err)
		}
	}
	return wake
}

var author = tasks.Author{Name: "refresh"}

// advance takes a refresh a step further. Each step is safe to repeat after a crash.
func advance(l *ledger.Ledger, r state.Refreshing, now time.Time) error {
	name := TaskName(r.ID)
	task := l.Task(name)
	if task == nil {
		job := state.Job{Kind: state.Read, Role: state.RefreshRole, Brief: "memory.refresh", Prompt: r.ID, Profile: r.Profile}
		_, _, err := tasks.Spawn(l, author, tasks.Order{Name: name, Job: job, On: r.Host, Key: r.ID})
		// A node that has just started has not yet said which tools it has.
		if _, offered := ledger.Posted[state.Offer](l, r.Host, r.Host); err != nil && (offered || now.Sub(r.Created.Time()) > TimeLimit) {
			return end(l, r, err.Error())
		}
		return err
	}
	over, failure := judge(task, now)
	if !over {
		return nil
	}
	if failure != "" && task.State != state.Stopped && (task.Open() || len(task.Needs) > 0) {
		if _, _, err := tasks.Ask(l, author, name, state.Request{Verb: state.Stop}, "stop "+r.ID); err != nil {
			return err
		}
	}
	return end(l, r, failure)
}

func judge(task *state.Task, now time.Time) (over bool, failure string) {
	switch {
	case task.State == state.Done:
		return true, ""
	case task.State.Closed(), task.State == state.Idle, task.State == state.Waiting:
		return true, cmp.Or(task.Reason, "it is "+string(task.State))
	}
	return now.Sub(task.Requests[0].Created.Time()) >= TimeLimit, "it ran for an hour"
}

func end(l *ledger.Ledger, r state.Refreshing, failure string) error {
	changes, err := Changes(l, r.ID)
	if err != nil {
		return err
	}
	line := "Memory refresh: " + memory.Tally(changes)
	if len(changes) > 0 {
		line += " (see each: fleet memory log; undo all: fleet memory undo " + memory.Short(r.ID) + ")"
	}
	if failure != "" {
		line += "; it failed, and the next will cover its chat: " + lead.Quote(failure, 300)
	}
	if err := lead.Notice(l, "refresh "+r.ID, memory.ChatTopic, line, r.ID); err != nil {
		return err
	}
	if len(changes) > 0 {
		if err := lead.Tell(l, "refreshed "+r.ID, "memory.edited", nil); err != nil {
			return err
		}
	}
	ending := state.RefreshEnd{Refresh: r.ID, Failure: failure, Line: line}
	_, err = l.Write(ledger.Draft{Subject: state.RefreshSubject, By: "node", Payload: ending, ID: protocol.DerivedID("end", r.ID)})
	return err
}
