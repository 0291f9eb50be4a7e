package runner

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A process is how far the task's tool has got, on this node.
type process int

const (
	off process = iota
	starting
	up
	ending // an exited event will follow
)

// live is what a node knows of a task beyond its records. It dies with the node.
type live struct {
	process  process
	meter    state.Meter
	cleaning bool
	lastMail time.Time // when mail last woke the agent
	exchange
}

// An exchange is what lasts as long as one process.
type exchange struct {
	opened     bool // its first message has been sent
	inTurn     bool
	unprompted bool // the tool began this turn by itself
	acted      bool // the agent has used a tool
	heard      time.Time
	messages   int
	carriers   map[string]string // by request, the message that holds it
	untaken    map[string]bool   // messages
	recalling  map[string]bool   // steers that the tool was asked for; false once it has refused
	wake       string            // the message with mail that is yet to be taken
}

// A world is what a decision needs from outside the task.
type world struct {
	now time.Time
	timing
	attempt string // an id that has never been used
	machine string
	slot    bool
	// blocker says what a task that has not started waits for, and doom why it
	// never will.
	blocker, doom string
	// lead is the agent that takes the task's questions, or "" for a person.
	lead string
	mail mailbox
	// office is the fleet's lead, for a task that one has asked something of.
	office state.Office
}

type timing struct {
	retry  time.Duration // the first pause before a recovery
	stall  time.Duration
	remind time.Duration
}

// A mailbox sums up the task's inbox.
type mailbox struct {
	unread    int
	senders   []string // of the mail that the agent has not been shown
	quiet     bool     // some more is of low priority, and opens no turn
	fromTasks bool     // all of that is from other tasks
	circling  bool     // a person has been told of a circle already
}

// A step is one decision: what to record, and then what to do.
type step struct {
	world
	task *state.Task // as it will be after the step
	live live

	progress state.Progress
	changed  bool // the progress is worth a record
	effects  []effect
	demand   demand
	alarm    time.Time // when to decide again, if nothing happens before
}

// decide is the whole of a task's policy. It does no I/O, reads no clock and
// changes none of its arguments. The event may be nil.
func decide(task *state.Task, was live, w world, happened *event) *step {
	next := *task
	next.Requests, next.Statements, next.Needs = slices.Clone(task.Requests), slices.Clone(task.Statements), slices.Clone(task.Needs)
	next.Reports = slices.Clip(task.Reports)
	s := &step{world: w, task: &next, live: was}
	s.live.carriers, s.live.untaken, s.live.recalling = clone(was.carriers), clone(was.untaken), clone(was.recalling)

	if happened != nil && happened.attempt == task.Attempt {
		s.observe(happened.what)
	}
	s.hearQuestions()
	if s.settleRequests() {
		s.expireSteers()
		s.tendMail()
		s.advance()
	}
	if s.live.process == ending {
		s.demand = releases
	} else if s.live.process != off && s.demand == wantsNothing {
		s.demand = holdsBusy
	}

	p := &s.progress
	s.changed = len(p.Settled)+len(p.Receipts)+len(p.Reports) > 0 || !sameStatus(task.Status, next.Status)
	p.Task, p.Seq, p.Status = task.ID, task.Seq+1, next.Status
	p.Meter = s.live.meter
	return s
}

func clone[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return maps.Clone(m)
}

func sameStatus(a, b state.Status) bool {
	if len(a.Needs)+len(b.Needs) == 0 {
		a.Needs, b.Needs = nil, nil
	}
	return reflect.DeepEqual(a, b)
}

func (s *step) do(e effect) { s.effects = append(s.effects, e) }

// due reports whether a moment has come, and sets the alarm for it if not.
func (s *step) due(at time.Time) bool {
	if s.now.Before(at) && (s.alarm.IsZero() || at.Before(s.alarm)) {
		s.alarm = at
	}
	return !s.now.Before(at)
}

func (s *step) become(phase state.Phase, reason string) {
	s.task.State, s.task.Reason = phase, clip(reason, longestLine)
}

func (s *step) settle(asked *state.Asked) {
	asked.Settled, s.progress.Settled = true, append(s.progress.Settled, asked.ID)
}

func (s *step) receipt(asked *state.Asked, delivery state.Delivery, detail string) {
	receipt := state.Receipt{For: asked.ID, State: delivery, Detail: clip(detail, longestLine)}
	asked.Receipts, s.progress.Receipts = append(slices.Clip(asked.Receipts), receipt), append(s.progress.Receipts, receipt)
}

func (s *step) report(report state.Report) {
	if len(report.For) == 0 {
		return
	}
	if report.Outcome != state.Cancelled && s.task.Lost != "" {
		report.Text, s.task.Lost = s.task.Lost+"\n\n"+report.Text, ""
	}
	report.ID = protocol.DerivedID("report", report.For[0], report.Corrects)
	report.Text = clip(report.Text, longestText)
	for _, id := range report.For {
		if asked := s.task.Request(id); asked != nil {
			asked.Reported = true
		}
	}
	s.progress.Reports = append(s.progress.Reports, report)
}

func (s *step) need(need state.Need) {
	need.Text, need.Since = clip(need.Text, longestText), protocol.At(s.now)
	s.task.Needs = append(s.task.Needs, need)
}

func (s *step) dropNeeds(drop func(state.Need) bool) {
	s.task.Needs = slices.DeleteFunc(s.task.Needs, drop)
}

// requests yields the task's requests that match, for the step to change.
func (s *step) requests(match func(*state.Asked) bool) (matching []*state.Asked) {
	for i := range s.task.Requests {
		if match(&s.task.Requests[i]) {
			matching = append(matching, &s.task.Requests[i])
		}
	}
	return matching
}

// A record has a limit. The transcript has the whole of what these cut.
const (
	longestLine = 600
	longestText = 16000
)

// clip makes any text fit for a record.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + " [cut short]"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, strings.TrimSpace(strings.ToValidUTF8(text, "")))
}
