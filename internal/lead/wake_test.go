package lead

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/internal/state"
)

func TestAnIdleFleetWakesNoOneInTwelveHours(t *testing.T) {
	w := newWorld()
	w.start("api", "")
	w.add(state.OrderPrefix+"csv", state.Lead, state.Opening{Goal: "CSV"})
	for range 12 {
		w.now = w.now.Add(time.Hour)
		require.Equal(t, Decision{}, w.decide())
	}
}

func TestRoutineReportsAreBundledWhileOthersRun(t *testing.T) {
	w := newWorld()
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		w.start(name, "")
	}
	w.finish("a", "")
	due := w.now.Add(time.Minute)
	require.Equal(t, Decision{Alarm: due}, w.decide())
	w.now = w.now.Add(30 * time.Second)
	w.finish("b", "")
	require.Equal(t, Decision{Alarm: due}, w.decide(), "a later report does not put the first off")
	w.now = due
	require.Equal(t, "report a, report b", w.turn())

	w.finish("c", "")
	w.fail("d")
	require.Equal(t, "report c, report d", w.turn(), "a failure does not wait")
	w.finish("e", "")
	require.Equal(t, "report e", w.turn(), "nothing else is running")
}

func TestEventsThatLeaveNothingToDecideWait(t *testing.T) {
	w := newWorld()
	w.start("api", "")
	w.step("api", state.Progress{Status: state.Status{State: state.Queued, Recoveries: 1, Until: "2030-01-02T03:00:02.000Z"}})
	w.add(state.EventPrefix+"x", "node", toldEvent{Prompt: "lead.event.offline"})
	w.add(state.TaskSubject("api"), state.Person, state.Request{Task: "api", Order: 1, Verb: state.Steer, FromPerson: true})
	w.add(string(state.Decisions)+"d", state.Person, state.Revision{Revision: 2, State: state.Decided, FromPerson: true})
	w.add(string(state.Checklist)+"c", state.Person, state.Revision{Revision: 2, State: state.Removed, FromPerson: true})
	w.now = w.now.Add(time.Hour)
	require.Equal(t, Decision{}, w.decide())
	w.say(state.PersonVoice, "hello")
	require.Equal(t, "resumed api, offline, steered api, decision.replaced, checklist.removed, chat", w.turn())
	require.Empty(t, Read(w).Events())
}

func TestOnlyThePersonReachesALeadThatWorksOrHasAutomaticTurnsOff(t *testing.T) {
	w := newWorld()
	w.start("a", "")
	w.start("b", "")
	w.say(state.PersonVoice, "think")
	w.wake()
	w.fail("a")
	w.say(state.InputVoice, "from a script")
	require.Empty(t, w.wake())
	w.say(state.PersonVoice, "and this")
	require.Len(t, w.wake(), 3)
	w.end(state.Finished)

	w.policy.Automatic = false
	w.fail("b")
	require.Equal(t, Decision{}, w.decide())
	w.say(state.PersonVoice, "news?")
	require.Equal(t, "report b, chat", w.turn())
}

func TestALandedChangeResetsTheTurnLimit(t *testing.T) {
	w := newWorld()
	w.policy.Turns = 2
	for round := range 3 {
		name := fmt.Sprint("w", round)
		w.start(name, "")
		w.finish(name, "")
		if round < 2 {
			require.Equal(t, "report "+name, w.turn())
		}
	}
	require.NotEmpty(t, w.decide().Paused)
	w.say(state.InputVoice, "not the person")
	require.Empty(t, w.turn())
	w.land("w0")
	require.Equal(t, "report w2, input, landed w0", w.turn())
	require.Equal(t, 1, Read(w).Streak())
}

func TestQuietCompletionsWaitForTheLastWorker(t *testing.T) {
	w := newWorld()
	w.policy.QuietCompletions, w.policy.LightModel = true, "small"
	w.start("a", "")
	w.start("b", "")
	w.finish("a", "")
	w.land("a")
	w.now = w.now.Add(time.Hour)
	require.Equal(t, Decision{}, w.decide())
	w.finish("b", "")
	request := w.decide().Request
	require.Equal(t, []any{state.Switch, "small"}, []any{request.Verb, request.Model})
	require.Equal(t, "report a, landed a, report b", w.turn())
}

func TestALongConversationGivesWayToABlankOne(t *testing.T) {
	w := newWorld()
	first := w.lead
	for range longestConversation {
		require.Equal(t, first, w.lead)
		w.say(state.PersonVoice, "more")
		require.Equal(t, "chat", w.turn())
	}
	b := Read(w)
	require.NotEqual(t, first, b.Current().Name)
	require.Equal(t, 1, b.Office.Epoch)
	require.Len(t, b.Spent(), longestConversation-KeptMessages)
}

func TestAFloodOfEventsFitsInRecordsAndThePersonComesFirst(t *testing.T) {
	w := newWorld()
	for i := range 40 {
		w.start(fmt.Sprint("w", i), "")
		w.finish(fmt.Sprint("w", i), string(slices.Repeat([]byte{'"'}, 3000)))
	}
	w.say(state.PersonVoice, "hello")
	w.policy.Turns = 50
	told := 0
	for request := w.decide().Request; request != nil; request = w.decide().Request {
		require.Less(t, len(state.Encode(*request).Encode()), 200<<10)
		require.True(t, told > 0 || request.Wake.Events[len(request.Wake.Events)-1].Message != "")
		told += len(request.Wake.Events)
		w.turn()
	}
	require.Equal(t, 41, told)
}

// Whatever happens to the lead, each event is in exactly one turn that it finishes,
// and no conversation is sent one twice. The order of the records changes nothing.
func TestNoEventIsLostOrToldTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		w.policy.Bundle, w.policy.Turns = 0, 1000
		happened, finished, sent, working := 0, map[string]int{}, map[string]bool{}, false
		wake := func() {
			for _, event := range w.wake() {
				require.False(t, sent[w.lead+event.ID], "%s was sent twice", event.Prompt)
				sent[w.lead+event.ID], working = true, true
			}
		}
		end := func() {
			if working {
				for _, event := range w.end(state.Finished) {
					if event.Prompt != "lead.event.start" {
						finished[event.ID]++
					}
				}
			}
			working = false
		}
		t.Repeat(map[string]func(*rapid.T){
			"result": func(*rapid.T) {
				name := fmt.Sprint("w", w.count)
				w.start(name, "")
				w.finish(name, "")
				happened++
			},
			"chat":    func(*rapid.T) { w.say(state.PersonVoice, "x"); happened++ },
			"wake":    func(*rapid.T) { wake() },
			"end":     func(*rapid.T) { end() },
			"mark":    func(*rapid.T) { w.mark() },
			"replace": func(*rapid.T) { w.appoint(); working = false },
		})
		for range 5 {
			wake()
			end()
		}
		require.Len(t, finished, happened)
		for _, count := range finished {
			require.Equal(t, 1, count)
		}
		want := Read(w).Events()
		for subject, entries := range w.subjects {
			w.subjects[subject] = rapid.Permutation(slices.Concat(entries, entries[:1])).Draw(t, subject)
		}
		require.Equal(t, want, Read(w).Events())
	})
}

func TestTheLatestAppointmentRefusesAllButWhatItKept(t *testing.T) {
	w := newWorld()
	old := Read(w).Office.Term
	w.addAs("aaaa", state.Lead, state.Person, state.Appointment{Epoch: 2, Machine: "loser"})
	loser := Read(w).Office.Term
	w.addAs("bbbb", state.Lead, state.Person, state.Appointment{Epoch: 2, Machine: "winner", Keeps: []string{"kept"}})
	office := Read(w).Office
	require.Equal(t, "winner", office.Machine)
	require.True(t, office.Refuses("other", old) && office.Refuses("other", loser))
	require.False(t, office.Refuses("kept", old) || office.Refuses("other", office.Term) || office.Refuses("other", ""))
	require.False(t, office.Refuses("other", "000000010.aaaa"), "a later lead's request may overtake its appointment")
}
