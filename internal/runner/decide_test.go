package runner

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A sim drives decide with a clock of its own, through real records.
type sim struct {
	t interface {
		Helper()
		Fatalf(string, ...any)
	}
	world
	entries []state.Entry
	live    live
	sent    []send // since the last launch
	untaken []string
	inTurn  bool
	running bool
	halting bool
	starts  int
	wakes   int
}

func newSim(t interface {
	Helper()
	Fatalf(string, ...any)
}) *sim {
	s := &sim{t: t, world: world{now: time.Unix(1e9, 0), slot: true, machine: "a", timing: timing{retry: 2 * time.Second, stall: 30 * time.Minute, remind: 5 * time.Minute}}}
	s.add("task", state.Person, state.Spawn{Host: "a", FromPerson: true, Job: state.Job{Kind: state.Read}})
	s.happen(restarted{})
	return s
}

func (s *sim) add(id, by string, payload state.Payload) {
	record := protocol.Record{Kind: payload.RecordKind(), ID: id, By: by, Created: protocol.At(s.now), Fields: state.Encode(payload)}
	s.entries = append(s.entries, state.Entry{Record: record, Subject: "task/api", Device: "a"})
}

func (s *sim) task() *state.Task { return state.Current(s.entries) }

func (s *sim) ask(by string, request state.Request) string {
	request.Task = "task"
	if request.Order == 0 {
		request.Order = s.task().NextOrder()
	}
	id := "r" + strconv.Itoa(len(s.entries))
	s.add(id, by, request)
	s.settle(nil)
	return id
}

func (s *sim) happen(what any) { s.settle(&event{s.task().Attempt, what}) }

func (s *sim) settle(happened *event) (alarm time.Time) {
	s.t.Helper()
	for range 100 {
		s.attempt = "attempt" + strconv.Itoa(len(s.entries))
		task := s.task()
		step := decide(task, s.live, s.world, happened)
		if !reflect.DeepEqual(task, s.task()) {
			s.t.Fatalf("decide changed its argument")
		}
		if happened, s.live = nil, step.live; step.changed {
			s.add("p"+strconv.Itoa(len(s.entries)), "api", step.progress)
		}
		for _, e := range step.effects {
			switch e := e.(type) {
			case launch:
				if s.running {
					s.t.Fatalf("a second process")
				}
				s.running, s.sent = true, nil
				s.starts++
			case halt:
				s.halting = true
			case send:
				s.sent, s.untaken = append(s.sent, e), append(s.untaken, e.id)
				if strings.HasPrefix(e.parts[0].prompt, "mail.") {
					s.wakes++
				}
			case recall:
				s.untaken = slices.DeleteFunc(s.untaken, func(id string) bool { return id == e.message })
				defer s.happen(recalled{e.request, true})
			case mailTaken:
				s.mail.senders = nil
			}
		}
		if !step.changed && len(step.effects) == 0 {
			return step.alarm
		}
	}
	s.t.Fatalf("decide never comes to rest: %+v", s.task().Status)
	return alarm
}

func (s *sim) take() {
	for len(s.untaken) > 0 {
		id := s.untaken[0]
		s.untaken, s.inTurn = s.untaken[1:], true
		s.happen(harness.Taken{ID: id, How: harness.OpenedTurn})
	}
}

func (s *sim) endTurn(failure *harness.Failure) {
	s.inTurn = false
	s.happen(turnEnded{TurnEnded: harness.TurnEnded{Failure: failure}})
}

func (s *sim) exit(failure *harness.Failure) {
	untaken := s.untaken
	s.running, s.halting, s.inTurn, s.untaken = false, false, false, nil
	s.happen(exited{Exited: harness.Exited{Failure: failure, Untaken: untaken}})
}

func (s *sim) restartNode() {
	s.running, s.halting, s.inTurn, s.untaken, s.live = false, false, false, nil, live{}
	s.happen(restarted{})
}

// begin brings the agent into a turn, after any pause.
func (s *sim) begin() {
	for !s.running {
		alarm := s.settle(nil)
		if alarm.IsZero() {
			break
		}
		s.now = alarm
	}
	s.happen(started{"session"})
	s.take()
	s.happen(harness.Text{Text: "ok"})
}

// play lets a well-behaved agent run, and time pass, until nothing more happens.
func (s *sim) play(span time.Duration) {
	for end := s.now.Add(span); ; {
		switch alarm := s.settle(nil); {
		case s.halting:
			s.exit(nil)
		case s.live.process == starting:
			s.happen(started{"session"})
		case len(s.untaken) > 0 || s.inTurn:
			s.take()
			s.happen(harness.Text{Text: "ok"})
			s.endTurn(nil)
		case alarm.IsZero() || alarm.After(end):
			return
		default:
			s.now = alarm
		}
	}
}

func (s *sim) expect(phase state.Phase, starts, needs int) {
	s.t.Helper()
	if task := s.task(); task.State != phase || s.starts != starts || len(task.Needs) != needs {
		s.t.Fatalf("want %s, %d starts and %d needs; got %d starts and %+v", phase, starts, needs, s.starts, task.Status)
	}
}

func crash(why string) *harness.Failure {
	return &harness.Failure{Cause: harness.AbnormalExit, Message: why}
}

func TestARunResumesThreeTimesWithBackoff(t *testing.T) {
	s := newSim(t)
	for i, pause := range []time.Duration{2 * time.Second, 8 * time.Second, 32 * time.Second} {
		s.begin()
		s.exit(crash(fmt.Sprint("cause ", i)))
		if got := s.task().Until.Time().Sub(s.now); got != pause {
			t.Fatalf("pause %d is %v", i, got)
		}
	}
	s.begin()
	s.exit(crash("another"))
	s.play(24 * time.Hour)
	s.expect(state.Failed, 4, 1)
}

func TestAClockThatIsSetBackDelaysNoRetry(t *testing.T) {
	s := newSim(t)
	s.begin()
	s.exit(crash("segfault"))
	s.now = s.now.Add(-3 * time.Hour)
	s.settle(nil)
	s.expect(state.Running, 2, 0)
}

func TestTheCountOfFailuresSurvivesTheNode(t *testing.T) {
	s := newSim(t)
	s.begin()
	s.exit(crash("segfault"))
	s.restartNode()
	s.begin()
	s.exit(crash("segfault"))
	s.restartNode()
	s.play(24 * time.Hour)
	if s.expect(state.Failed, 2, 1); len(s.task().Reports) != 1 {
		t.Fatalf("%+v", s.task().Reports)
	}
}

func TestParkingCostsNoRecovery(t *testing.T) {
	s := newSim(t)
	for range 5 {
		s.begin()
		resets := s.now.Add(3 * time.Hour)
		s.endTurn(&harness.Failure{Cause: harness.UsageLimit, Resets: resets})
		s.exit(nil)
		s.restartNode()
		if task := s.task(); task.State != state.Parked || task.Recoveries != 0 || !s.settle(nil).Equal(resets) {
			t.Fatalf("%+v", task.Status)
		}
	}
	s.ask("orch", state.Request{Verb: state.Stop})
	s.play(24 * time.Hour)
	s.expect(state.Stopped, 5, 0)
}

func TestALateEventChangesNothing(t *testing.T) {
	s := newSim(t)
	s.begin()
	earlier := s.task().Attempt
	s.exit(crash("x"))
	s.begin()
	before := len(s.entries)
	for _, late := range []any{turnEnded{}, exited{}, harness.Asked{ID: "1"}, started{"other"}} {
		s.settle(&event{earlier, late})
	}
	if len(s.entries) != before {
		t.Fatalf("%+v", s.task().Status)
	}
	s.add("said", "api", state.Statement{Task: "task", Attempt: earlier, Result: state.GaveUp})
	s.play(time.Hour)
	s.expect(state.Done, 2, 0)
}

func TestIgnoredMailGetsTwoRemindersAndOneEscalation(t *testing.T) {
	s := newSim(t)
	s.begin()
	for i := range 5 {
		s.mail = mailbox{unread: i + 1, senders: []string{"peer"}}
		s.settle(nil)
	}
	if s.wakes != 1 {
		t.Fatalf("%d wake-ups are outstanding", s.wakes)
	}
	s.play(time.Hour)
	s.restartNode()
	s.play(48 * time.Hour)
	if s.expect(state.Done, 3, 1); s.wakes != 3 {
		t.Fatalf("%d wake-ups", s.wakes)
	}
	s.mail = mailbox{}
	s.settle(nil)
	s.expect(state.Done, 3, 0)
}

func TestAWaitOnAPersonIsNoStall(t *testing.T) {
	s := newSim(t)
	s.begin()
	s.happen(harness.Asked{ID: "1", Kind: harness.AskPermission, Text: "rm -rf"})
	s.now = s.now.Add(72 * time.Hour)
	s.settle(nil)
	s.expect(state.Waiting, 1, 1)
	s.ask("orch", state.Request{Verb: state.Answer, Target: s.task().Needs[0].ID, Allow: true})
	s.expect(state.Waiting, 1, 1)
	s.ask(state.Person, state.Request{Verb: state.Answer, Target: s.task().Needs[0].ID, Allow: true, FromPerson: true})
	s.expect(state.Running, 1, 0)
}

func TestRequestsCountInTheirOrderAndNotAsTheyArrive(t *testing.T) {
	s := newSim(t)
	s.begin()
	s.ask("orch", state.Request{Verb: state.Stop, Order: 2})
	s.play(time.Hour)
	late := s.ask("orch", state.Request{Verb: state.Steer, Order: 1})
	s.play(time.Hour)
	if s.expect(state.Stopped, 1, 0); s.task().Request(late).Receipt().State != state.Undelivered {
		t.Fatalf("%+v", s.task().Request(late))
	}
	s.ask("orch", state.Request{Verb: state.Resume, Order: 4})
	s.begin()
	s.ask("orch", state.Request{Verb: state.Stop, Order: 3})
	s.expect(state.Running, 2, 0)
}

// Whatever happens, in whatever order, each instruction ends with one report and
// one last receipt, and there is never a second process.
func TestEveryInstructionGetsOneReport(t *testing.T) {
	causes := []harness.Cause{harness.UsageLimit, harness.Passing, harness.ContextFull, harness.CannotResume, harness.ModelError, harness.AbnormalExit}
	rapid.Check(t, func(t *rapid.T) {
		s := newSim(t)
		failure := func() *harness.Failure {
			return &harness.Failure{Cause: rapid.SampledFrom(causes).Draw(t, "cause"), Message: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "why")}
		}
		when := func(possible func() bool, act func()) func(*rapid.T) {
			return func(*rapid.T) {
				if possible() {
					act()
				}
			}
		}
		inTurn := func() bool { return s.inTurn }
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				request := state.Request{
					Verb:  rapid.SampledFrom([]state.Verb{state.Steer, state.Steer, state.Withdraw, state.Stop, state.Resume, state.Switch}).Draw(t, "verb"),
					Order: max(1, s.task().NextOrder()-rapid.IntRange(0, 2).Draw(t, "lateness")), WhenDone: rapid.Bool().Draw(t, "when done"),
				}
				if request.Verb == state.Steer {
					request.Expires = protocol.At(s.now.Add(time.Hour))
				} else if steers := slices.DeleteFunc(s.task().Requests, func(a state.Asked) bool { return a.Verb != state.Steer }); len(steers) > 0 {
					request.Target = rapid.SampledFrom(steers).Draw(t, "target").ID
				}
				s.ask(rapid.SampledFrom([]string{"orch", "train"}).Draw(t, "by"), request)
			},
			"start":   when(func() bool { return s.live.process == starting }, func() { s.happen(started{"session"}) }),
			"take":    func(*rapid.T) { s.take() },
			"speak":   when(inTurn, func() { s.happen(harness.Text{Text: "ok"}) }),
			"finish":  when(inTurn, func() { s.endTurn(nil) }),
			"fail":    when(inTurn, func() { s.endTurn(failure()) }),
			"halt":    when(func() bool { return s.halting }, func() { s.exit(nil) }),
			"die":     when(func() bool { return s.running }, func() { s.exit(failure()) }),
			"restart": func(*rapid.T) { s.restartNode() },
			"slots":   func(*rapid.T) { s.slot = !s.slot; s.settle(nil) },
			"wait": func(t *rapid.T) {
				s.now = s.now.Add(rapid.SampledFrom([]time.Duration{time.Minute, time.Hour}).Draw(t, "span"))
				s.settle(nil)
			},
		})
		s.slot = true
		s.play(72 * time.Hour)

		reports, finals := map[string]int{}, map[string]int{}
		for _, progress := range state.Each[state.Progress](s.entries) {
			for _, report := range progress.Reports {
				for _, id := range report.For {
					if report.Corrects == "" {
						reports[id]++
					}
				}
			}
			for _, receipt := range progress.Receipts {
				if receipt.State.Final() {
					finals[receipt.For]++
				}
			}
		}
		for _, asked := range s.task().Requests {
			if (asked.Verb == "" || asked.Instructs()) && (reports[asked.ID] != 1 || finals[asked.ID] != 1 || !asked.Receipt().State.Final()) {
				t.Fatalf("%d reports and %d last receipts for %+v", reports[asked.ID], finals[asked.ID], asked)
			}
		}
		if task := s.task(); task.Open() || s.running {
			t.Fatalf("it never ends: %+v", task.Status)
		}
	})
}

func TestAllot(t *testing.T) {
	for name, c := range map[string]struct {
		slots int
		bids  []bid
		want  string
	}{
		"reviews go first":                     {2, []bid{{demand: holdsBusy, granted: true}, {demand: wantsSlot}, {demand: wantsSlot, review: true}}, "y-y"},
		"a review takes no running task's":     {1, []bid{{demand: holdsBusy, granted: true}, {demand: wantsSlot, review: true}}, "y-"},
		"the newest are paused":                {1, []bid{{demand: holdsBusy, granted: true}, {demand: holdsBusy, granted: true}}, "y-"},
		"one idle process makes way":           {2, []bid{{demand: holdsIdle, granted: true}, {demand: holdsIdle, granted: true}, {demand: wantsSlot}}, "y--"},
		"a slot is free once its process goes": {2, []bid{{demand: holdsIdle, granted: true}, {demand: releases}, {demand: wantsSlot}}, "y--"},
	} {
		var bids []*bid
		for i := range c.bids {
			c.bids[i].name = strconv.Itoa(i)
			bids = append(bids, &c.bids[i])
		}
		allot(bids, c.slots)
		got := ""
		for _, b := range bids {
			got += map[bool]string{true: "y", false: "-"}[b.granted]
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAWithdrawalThatSortsBeforeItsSteerEndsItOnce(t *testing.T) {
	s := newSim(t)
	s.ask("orch", state.Request{Verb: state.Stop, Order: 1}) // which holds up the rest until the process has gone
	s.ask("orch", state.Request{Verb: state.Steer, Order: 2})
	steer := s.task().Requests[2].ID
	s.ask("orch", state.Request{Verb: state.Withdraw, Order: 1, Target: steer})
	s.play(time.Hour)
	if receipts := s.task().Request(steer).Receipts; len(receipts) != 1 || receipts[0].State != state.Withdrawn {
		t.Errorf("receipts: %+v", receipts)
	}
}
