package runner

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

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

// blocks reports whether a tool call is held open for a need's answer.
func blocks(n state.Need) bool { return n.Blocks }
