package state

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fleetfs/fleet/protocol"
)

func TestABranchFoldsTheSameInAnyOrder(t *testing.T) {
	var entries []Entry
	for i, payload := range []Payload{
		Boarding{Repo: "shop", Branch: "a", Order: 2, Head: "newer"},
		Boarding{Repo: "shop", Branch: "a", Order: 1, Head: "older"},
		// Two machines that were apart each say their own.
		Ending{Change: "1", Cause: Replaced}, Ending{Change: "1", Commit: "landed"}, Ending{Change: "1", Cause: Conflict},
		Hold{Order: 1}, Hold{Order: 2, Release: true}, Hold{Order: 2}, Hold{Order: 2, Release: true},
		Inspection{Change: "0", Round: 1},
		Verdict{Inspection: "9"}, Verdict{Inspection: "9", Result: Block}, Verdict{Inspection: "9", Result: Approve},
		Ending{Change: "not yet here"},
	} {
		record := protocol.Record{Kind: payload.RecordKind(), ID: fmt.Sprint(i), By: fmt.Sprint("by", i), Fields: Encode(payload)}
		entries = append(entries, Entry{Record: record, Subject: BranchSubject("shop", "a")})
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		mixed := slices.Concat(entries, entries[:random.IntN(len(entries))])
		random.Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
		b := BranchOf(mixed)
		got := fmt.Sprintln(len(b.Changes), b.Latest().Head, b.Open(), b.Changes[0].Ending.Commit, b.HeldBy, b.Inspections[0].Verdict.Result)
		if want := "2 newer true landed by7 block\n"; got != want {
			t.Fatalf("seed %d: got %s, want %s", seed, got, want)
		}
	}
}

func TestADropAlsoTakesABoardingThatHadNotSeenIt(t *testing.T) {
	for seen, dropped := range []bool{true, false} {
		var entries []Entry
		for i, payload := range []Payload{Boarding{Branch: "a", Order: 1}, Drop{Change: "0"}, Boarding{Branch: "a", Order: 2, Drops: seen}} {
			record := protocol.Record{Kind: payload.RecordKind(), ID: fmt.Sprint(i), Fields: Encode(payload)}
			entries = append(entries, Entry{Record: record, Subject: BranchSubject("", "a")})
		}
		if got := BranchOf(entries).Latest().Drop != nil; got != dropped {
			t.Errorf("with %d drops seen, dropped is %v", seen, got)
		}
	}
}

func TestOnlyATasksLivingWordBoards(t *testing.T) {
	said := func(attempt string) []Said {
		return []Said{{ID: "s", Statement: Statement{Result: Ready, Attempt: attempt}}}
	}
	for name, c := range map[string]struct {
		change func(*Task)
		boards bool
	}{
		"ready":                 {func(*Task) {}, true},
		"stopped when done":     {func(t *Task) { t.State, t.Requests[1].Request = Stopped, Request{Verb: Stop, WhenDone: true} }, true},
		"stopped":               {func(t *Task) { t.State, t.Requests[1].Verb = Stopped, Stop }, false},
		"by an earlier attempt": {func(t *Task) { t.Statements = said("old") }, false},
		"with more to do":       {func(t *Task) { t.Requests[1].Reported = false }, false},
		"cleaned":               {func(t *Task) { t.Cleaned = true }, false},
	} {
		task := &Task{
			Spawn: Spawn{Job: Job{Kind: Write}}, Status: Status{State: Done, Result: Ready, Head: "h", Attempt: "new"}, Statements: said("new"),
			Requests: []Asked{{Settled: true, Reported: true}, {Request: Request{Verb: Steer}, Settled: true, Reported: true}},
		}
		c.change(task)
		if id, _ := task.Offer(nil); (id != "") != c.boards {
			t.Errorf("%s: boards is %v", name, !c.boards)
		}
	}
}
