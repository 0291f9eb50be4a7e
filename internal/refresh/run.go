package refresh

import (
	"cmp"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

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
	if failure != "" && task.State != state.Stopped && !task.Ended() {
		if _, _, err := tasks.Ask(l, author, name, state.Request{Verb: state.Stop}, "stop "+r.ID); err != nil {
			return err
		}
	}
	cleanEarlier(l, r)
	return end(l, r, failure)
}

// cleanEarlier frees what the run before this one left on the disk. Its transcript stays.
func cleanEarlier(l *ledger.Ledger, r state.Refreshing) {
	for _, earlier := range All(l) {
		if name := TaskName(earlier.ID); earlier.Order == r.Order-1 {
			_, _, _ = tasks.Ask(l, author, name, state.Request{Verb: state.Clean}, "clean "+name) // else `fleet clean` lists it
		}
	}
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
	_, err = l.Write(ledger.Draft{Subject: state.RefreshSubject, By: state.ByNode, Payload: ending, ID: protocol.DerivedID("end", r.ID)})
	return err
}
