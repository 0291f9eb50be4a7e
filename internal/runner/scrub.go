package runner

import (
	"slices"

	"github.com/fleetfs/fleet/internal/harness"
)

// scrub keeps the run's secrets out of its transcript, its questions, its answer
// and the reason for its failure.
func (r *run) scrub(event harness.Event) harness.Event {
	if r.scrubber == nil {
		return event
	}
	clean := r.scrubber.Scrub
	switch e := event.(type) {
	case harness.Text:
		e.Text = clean(e.Text)
		return e
	case harness.ToolStarted:
		e.Input = clean(e.Input)
		return e
	case harness.ToolEnded:
		e.Output = clean(e.Output)
		return e
	case harness.Asked:
		e.Text, e.Questions = clean(e.Text), scrubQuestions(e.Questions, clean)
		return e
	case harness.Retrying:
		e.Reason = clean(e.Reason)
		return e
	case harness.TurnEnded:
		e.Text, e.Failure = clean(e.Text), scrubFailure(e.Failure, clean)
		return e
	case harness.Exited:
		e.Failure = scrubFailure(e.Failure, clean)
		return e
	}
	return event
}

// scrubQuestions makes copies, as the tool still has the originals to answer by.
func scrubQuestions(questions []harness.Question, clean func(string) string) (scrubbed []harness.Question) {
	for _, question := range questions {
		question.Text, question.Options = clean(question.Text), slices.Clone(question.Options)
		for i, option := range question.Options {
			question.Options[i] = clean(option)
		}
		scrubbed = append(scrubbed, question)
	}
	return scrubbed
}

func scrubFailure(failure *harness.Failure, clean func(string) string) *harness.Failure {
	if failure == nil {
		return nil
	}
	scrubbed := *failure
	scrubbed.Message = clean(failure.Message)
	return &scrubbed
}
