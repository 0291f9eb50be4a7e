package runner

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func (s *step) observe(what any) {
	t, l := s.task, &s.live
	l.heard = s.now
	switch e := what.(type) {
	case restarted:
		l.meter, l.lastMail = t.Meter, s.now
		if t.State == state.Running || slices.ContainsFunc(t.Needs, blocks) {
			s.recover(nodeStopped, state.Interrupted)
		}
	case prepared:
		t.Worktree, t.Branch, t.Base = e.worktree, e.branch, cmp.Or(t.Base, e.base)
		if e.lost != "" {
			t.Lost, t.Head, t.Pushed = e.lost, e.head, t.Pushed && e.head == t.Head
			t.PushDue = false
		}
	case started:
		t.Session = e.session
		if l.process == starting {
			l.process = up
		}
	case harness.Taken:
		s.taken(e)
	case harness.Text:
		s.agentActed(e.Text)
	case harness.ToolStarted:
		l.acted, t.Continues = true, 0
		s.agentActed("")
	case harness.Usage:
		l.meter.Tokens += e.Input + e.Cached + e.Output
		l.meter.CostNanos += e.Nanos
	case harness.ContextFill:
		l.meter.ContextTokens, l.meter.ContextWindow = e.Used, cmp.Or(e.Size, l.meter.ContextWindow)
	case harness.Asked:
		s.need(needOf(t.Attempt, e))
	case harness.Retracted:
		s.dropNeeds(func(n state.Need) bool { return n.ID == needID(t.Attempt, e.ID) })
	case turnEnded:
		s.turnEnded(e)
	case exited:
		s.exited(e)
	case recalled:
		s.recalled(e)
	case pushed:
		s.pushed(e)
	case cleaned:
		s.cleaned(e)
	}
}

var deliveries = map[harness.Delivery]string{
	harness.OpenedTurn:   "opened a turn",
	harness.FollowedTool: "followed a tool",
	harness.CutShort:     "cut a tool short",
}

func (s *step) taken(e harness.Taken) {
	l := &s.live
	delete(l.untaken, e.ID)
	if l.process == up {
		l.inTurn, s.task.Unfinished = true, true
	}
	for _, asked := range s.requests(func(a *state.Asked) bool { return l.carriers[a.ID] == e.ID && a.Receipt().State == state.Sending }) {
		s.receipt(asked, state.Delivered, deliveries[e.How])
	}
	if e.ID == l.wake {
		l.wake, s.mail = "", mailbox{unread: s.mail.unread}
		s.do(mailTaken{})
	}
}

// inConversation reports whether a request has gone into this process's
// conversation, and awaits a reply.
func (s *step) inConversation(a *state.Asked) bool {
	carrier := s.live.carriers[a.ID]
	return a.Receipt().State == state.Delivered && carrier != "" && !s.live.untaken[carrier]
}

// agentActed acknowledges what the agent was told. Only words acknowledge a steer.
func (s *step) agentActed(said string) {
	if s.live.process != up {
		return
	}
	if !s.live.inTurn {
		s.live.inTurn, s.live.unprompted, s.task.Unfinished = true, true, true
	}
	s.task.Handoff = "" // the new conversation has taken hold
	for _, asked := range s.requests(s.inConversation) {
		if asked.Verb != state.Steer {
			s.receipt(asked, state.Acknowledged, "")
		} else if strings.TrimSpace(said) != "" {
			s.receipt(asked, state.Acknowledged, said)
		}
	}
}

func needID(attempt, ask string) string { return protocol.DerivedID("need", attempt, ask) }

func needOf(attempt string, e harness.Asked) state.Need {
	need := state.Need{ID: needID(attempt, e.ID), Kind: state.NeedKind(e.Kind), Text: e.Text, Blocks: true}
	for _, question := range e.Questions {
		need.Text = strings.TrimSpace(need.Text + "\n" + question.Text)
		if len(e.Questions) == 1 {
			need.Options = question.Options
		} else if len(question.Options) > 0 {
			need.Text += " (" + strings.Join(question.Options, " | ") + ")"
		}
	}
	return need
}

// hearQuestions turns each `ask_lead` into a need.
func (s *step) hearQuestions() {
	for i := range s.task.Statements {
		if said := &s.task.Statements[i]; !said.Settled && said.Result == state.Asks {
			s.settleStatement(said)
			if !s.task.State.Closed() && said.Attempt == s.task.Attempt {
				s.need(state.Need{
					ID: said.ID, Kind: state.Question, Text: said.Text, Options: said.Options,
					Recommendation: said.Recommendation, Irreversible: said.Irreversible, Of: s.lead,
				})
			}
		}
	}
}

func (s *step) settleStatement(said *state.Said) {
	said.Settled, s.progress.Settled = true, append(s.progress.Settled, said.ID)
}

func (s *step) exited(e exited) {
	t, l := s.task, &s.live
	asked, busy := l.process == ending, l.process == starting || l.inTurn || len(l.untaken) > 0
	for _, request := range s.requests(func(a *state.Asked) bool {
		return a.Receipt().State == state.Sending && slices.Contains(e.Untaken, l.carriers[a.ID])
	}) {
		s.receipt(request, state.Pending, "")
	}
	acted := l.acted
	l.process, l.exchange = off, exchange{carriers: map[string]string{}, untaken: map[string]bool{}, recalling: map[string]bool{}}
	s.dropNeeds(blocks)
	s.noteWork(e.work)
	if !asked && busy && !t.State.Closed() {
		s.failed(cmp.Or(e.Failure, &harness.Failure{Cause: harness.AbnormalExit, Message: "the tool exited"}), acted)
	}
}

func (s *step) noteWork(w work) {
	if t := s.task; w.collected {
		if w.head != "" && w.head != t.Head {
			t.Head, t.Pushed, t.PushDue, t.Result, t.Echoes = w.head, false, false, "", 0
		}
		t.Pushed, t.Keep = t.Pushed || w.pushed, w.keep
		t.PushDue = (t.PushDue || w.pushDue) && !t.Pushed
	}
}

// endProcess asks for the process to end, and reports whether it has.
func (s *step) endProcess() bool {
	if s.live.process == starting || s.live.process == up {
		s.live.process = ending
		s.do(halt{})
	}
	return s.live.process == off
}

// pause is the wait before a retry, which grows with each.
func (s *step) pause(earlier int) time.Duration { return s.retry << (2 * earlier) }
