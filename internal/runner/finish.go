package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

func (s *step) turnEnded(e turnEnded) {
	t, l := s.task, &s.live
	if l.process != up {
		return
	}
	unprompted := l.unprompted
	l.inTurn, l.unprompted = false, false
	s.dropNeeds(blocks)
	switch {
	case e.Failure != nil:
		s.failed(e.Failure, l.acted)
		return
	case e.Interrupted && len(l.untaken) > 0: // for a steer, which opens the next turn
		return
	}
	for _, asked := range s.requests(s.inConversation) {
		s.receipt(asked, state.NotAcknowledged, "its turn ended with no reply")
	}
	t.Unfinished, t.Handoff, t.Recoveries, t.Continues, t.LastFailure = false, "", 0, 0, ""
	earlierHead := t.Head
	s.noteWork(e.work)
	said := s.takeStatement()
	if said.Result == "" && slices.ContainsFunc(t.Needs, isQuestion) {
		s.rest(state.Waiting, "")
		return
	}
	s.dropNeeds(isQuestion) // it went on without the answer

	t.Result = cmp.Or(said.Result, t.Result)
	phase, reason := s.judge(said, e.work)
	report := state.Report{
		Outcome: state.Finished, Text: cmp.Or(said.Text, e.Text), Result: t.Result, Head: t.Head,
		Findings: said.Findings,
	}
	if phase == state.Done && said.Result == "" && t.Head == earlierHead && len(s.requests(sentBack)) > 0 {
		reason, report.Result = "the train sent its change back, and it has committed nothing since", ""
	}
	if e.Interrupted {
		phase, reason, report.Outcome = state.Idle, "its turn was interrupted", state.Interrupted
	}
	if reason != "" && said.Result != state.GaveUp {
		report.Text += "\n\n(" + reason + ")"
	}
	for _, asked := range s.requests(func(a *state.Asked) bool { return a.Owed() && a.Receipt().State.Final() }) {
		report.For = append(report.For, asked.ID)
	}
	if unprompted || t.Head != earlierHead || said.Result != "" && said.Result != s.lastReport().Result {
		report = s.orCorrection(report)
	}
	s.report(report)
	s.rest(phase, reason)
	if len(l.untaken) > 0 {
		s.become(state.Running, "")
	}
}

func sentBack(a *state.Asked) bool {
	return a.By == state.ByTrain && a.Verb != "" && !a.FromPerson && a.Owed()
}

func isQuestion(n state.Need) bool { return n.Kind == state.Question && !n.Blocks }

// takeStatement returns the last thing that this attempt said through `report`.
func (s *step) takeStatement() (last state.Statement) {
	s.hearQuestions()
	for i := range s.task.Statements {
		if said := &s.task.Statements[i]; !said.Settled {
			s.settleStatement(said)
			if said.Attempt == s.task.Attempt {
				last = said.Statement
			}
		}
	}
	return last
}

// judge says where a finished turn leaves the task. It goes by the branch, and
// not only by the agent's word.
func (s *step) judge(said state.Statement, w work) (state.Phase, string) {
	t := s.task
	loose := ""
	if count := len(w.uncommitted); count > 0 {
		loose = fmt.Sprintf("%d changed, not committed: %s", count, strings.Join(w.uncommitted[:min(count, 5)], ", "))
	}
	switch {
	case roleOf(t).resident:
		return state.Idle, ""
	case said.Result == state.GaveUp:
		return state.Failed, "it gave up: " + said.Text
	case t.Spawn.Kind == state.Review && !t.Result.IsVerdict():
		return state.Failed, "it ended with no verdict"
	case t.Spawn.Kind != state.Write:
		return state.Done, ""
	case !w.collected:
		t.Result = ""
		return state.Failed, "its branch cannot be read: " + w.trouble
	case t.Head == "" && loose != "" && said.Result != "":
		t.Result = ""
		return state.Failed, "its branch is empty; " + loose
	case t.Head == "":
		t.Result = ""
		return state.Idle, strings.TrimSuffix("it has committed nothing; "+loose, "; ")
	}
	return state.Done, cmp.Or(w.trouble, loose)
}

func (s *step) lastReport() state.Told {
	if len(s.task.Reports) == 0 {
		return state.Told{}
	}
	return s.task.Reports[len(s.task.Reports)-1]
}

// orCorrection turns a report that no one is owed into a correction of the last
// completion, if there was one.
func (s *step) orCorrection(report state.Report) state.Report {
	if last := s.lastReport(); len(report.For) == 0 && last.Outcome == state.Finished {
		report.For, report.Corrects = last.For, last.ID
	}
	return report
}

// rest puts the task in a phase in which it has nothing to do.
func (s *step) rest(phase state.Phase, reason string) {
	s.become(phase, reason)
	s.task.Rested, s.task.Until, s.task.Unfinished = phase, "", false
}

// abandon ends the task, and every instruction before a position that is still
// open. Those that the agent had begun get the outcome. by is the stop, if
// there was one.
func (s *step) abandon(phase state.Phase, outcome state.Outcome, why string, before int, by *state.Asked) {
	groups := map[state.Outcome][]string{}
	for i := range s.task.Requests[:before] {
		asked := &s.task.Requests[i]
		if !asked.Settled || asked.Reported || !asked.Owed() && asked.Verb != state.Answer {
			continue
		}
		ending := s.giveUpOn(asked, outcome, why)
		if by != nil && by.SameAuthor(*asked) {
			ending = state.Cancelled
		}
		if asked.Owed() {
			groups[ending] = append(groups[ending], asked.ID)
		}
	}
	for _, ending := range slices.Compact([]state.Outcome{state.Cancelled, state.Unknown, state.NeverRun, outcome}) {
		s.report(state.Report{For: groups[ending], Outcome: ending, Text: why, Head: s.task.Head})
	}
	if len(groups) == 0 && by == nil {
		s.report(s.orCorrection(state.Report{Outcome: outcome, Text: why, Head: s.task.Head}))
	}
	s.task.Needs, s.task.StopAfter = nil, ""
	s.rest(phase, why)
}

// giveUpOn writes an instruction's last receipt, and returns its outcome.
func (s *step) giveUpOn(asked *state.Asked, begun state.Outcome, why string) state.Outcome {
	switch asked.Receipt().State {
	case state.Pending:
		s.receipt(asked, state.Undelivered, why)
		return state.NeverRun
	case state.Sending:
		s.receipt(asked, state.Undelivered, "it is unknown whether it arrived; "+why)
		return state.Unknown
	case state.Delivered:
		s.receipt(asked, state.NotAcknowledged, why)
	default:
	}
	return begun
}
