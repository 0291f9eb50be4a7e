package state_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func taskEntry(name, id, device string, payload state.Payload) state.Entry {
	record := protocol.Record{Kind: payload.RecordKind(), ID: id, By: "person", Created: protocol.At(time.Unix(0, 0)), Fields: state.Encode(payload)}
	return state.Entry{Record: record, Subject: state.TaskSubject(name), Device: device}
}

// anyTaskEntry draws from few ids and numbers, so that they collide: rival
// spawns, ties in order, facts from the wrong machine, records with no spawn.
func anyTaskEntry(t *rapid.T, serial int) state.Entry {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "word") }
	number := func() int { return rapid.IntRange(0, 3).Draw(t, "number") }
	task, id := pick("t1", "t2", "t3"), pick("r1", "r2", "r3", "r4", "r5", "r6")
	var payload state.Payload
	switch number() {
	case 0:
		id, payload = task, state.Spawn{Generation: number() / 3, Host: pick("a", "b"), Job: state.Job{Prompt: pick("x", "y")}}
	case 1:
		payload = state.Request{Task: task, Verb: state.Verb(pick("steer", "stop", "resume", "withdraw")), Order: number()}
	case 2:
		payload = state.Statement{Task: task, Order: number(), Result: state.Result(pick("ready", "question"))}
	default:
		payload = state.Progress{
			Task: task, Seq: number(), Status: state.Status{State: state.Phase(pick("running", "done", "stopped")), Head: pick("", "abc")},
			Settled:  []string{pick("t1", "r1", "r2")},
			Receipts: []state.Receipt{{For: pick("t1", "r1"), State: state.Delivery(pick("delivered", "acknowledged"))}},
			Reports:  []state.Report{{ID: pick("p", "q"), For: []string{pick("t1", "t2", "r1")}, Outcome: state.Finished}},
		}
	}
	entry := taskEntry(pick("api", "web"), id, pick("a", "b"), payload)
	entry.Created = protocol.At(time.Unix(int64(serial*7919%101), 0)) // no two files have one name
	return entry
}

func TestShuffledAndDuplicatedRecordsFoldToTheSameTasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var entries, repeated []state.Entry
		for i := range rapid.IntRange(1, 60).Draw(t, "count") {
			entries = append(entries, anyTaskEntry(t, i))
			for range rapid.IntRange(1, 3).Draw(t, "copies") {
				repeated = append(repeated, entries[i])
			}
		}
		if want, got := state.Tasks(entries), state.Tasks(rapid.Permutation(repeated).Draw(t, "order")); !reflect.DeepEqual(want, got) {
			t.Fatalf("the fold depends on the order:\n%+v\n%+v", want, got)
		}
	})
}

func TestOnlyTheHostSaysWhatHappened(t *testing.T) {
	done := state.Progress{Task: "t", Seq: 9, Status: state.Status{State: state.Done, Result: state.Approve}}
	task := state.Current([]state.Entry{
		taskEntry("api", "t", "a", state.Spawn{Host: "b"}),
		taskEntry("api", "p1", "b", state.Progress{Task: "t", Seq: 1, Status: state.Status{State: state.Running}}),
		taskEntry("api", "p2", "a", done),
		taskEntry("api", "s", "a", state.Statement{Task: "t", Result: state.Approve}),
	})
	if task.State != state.Running || len(task.Statements) != 0 {
		t.Fatalf("%+v", task)
	}
}

func TestOneOfTwoSpawnsHasTheName(t *testing.T) {
	var got string
	for _, task := range state.Tasks([]state.Entry{
		taskEntry("api", "later", "a", state.Spawn{Host: "a", Generation: 1}),
		taskEntry("api", "y", "b", state.Spawn{Host: "b"}),
		taskEntry("api", "x", "a", state.Spawn{Host: "a"}),
	}) {
		got += fmt.Sprint(task.ID, ":", task.Rival, " ")
	}
	if want := "x:false y:true later:false "; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}
