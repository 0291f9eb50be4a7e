package runner

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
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
	pushes   pushRetries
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
	// blocker says what a task that has not started waits for, and hopeless why it
	// never will.
	blocker, hopeless string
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
		s.retryPush()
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
