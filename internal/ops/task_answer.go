package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// AnswerInput is the reply to a need.
type AnswerInput struct {
	KeyedRef
	Text string `json:"text"`
	// Choices answer several questions that were asked at once, one each.
	Choices []string `json:"choices,omitempty"`
}

// Answer replies to a need. An agent can answer only what it was asked.
func (s *Session) Answer(ctx context.Context, in AnswerInput) (Task, error) {
	author, _, err := s.asDirector()
	if err != nil {
		return Task{}, err
	}
	needs, err := s.Needs(NeedsInput{All: true})
	if err != nil {
		return Task{}, err
	}
	need, err := findNeed(in.ID, needs)
	if err != nil {
		return s.answeredBefore(author.Name, in.Key, err)
	}
	if need.Kind == lead.BlockedTrain {
		return Task{}, fmt.Errorf("a blocked train takes no answer, and goes on once its cause is mended: %s", need.Text)
	}
	if need.Kind == lead.InTerminal {
		return Task{}, errInTerminal(need)
	}
	if need.Task == state.Lead {
		return s.answerLead(need, in)
	}
	if !author.Person && need.Of != author.Name {
		return Task{}, fmt.Errorf("only a person can answer this %s, with `fleet answer` in a terminal of their own", need.Kind)
	}
	request, err := answerTo(need.Need, in)
	if err != nil {
		return Task{}, err
	}
	return s.askTask(ctx, need.Task, request, in.Key)
}

// answeredBefore lets a retry succeed, though its need is gone.
func (s *Session) answeredBefore(by, key string, unknown error) (Task, error) {
	l, picked, _ := s.pickTasks(TasksInput{})
	for _, task := range picked {
		if key != "" && task.Request(ledger.KeyID(by, key)) != nil {
			return newBoard(l).row(task), nil
		}
	}
	return Task{}, unknown
}

func answerTo(need state.Need, in AnswerInput) (state.Request, error) {
	text := strings.TrimSpace(cmp.Or(in.Text, strings.Join(in.Choices, "; ")))
	if text == "" {
		return state.Request{}, errors.New("the answer needs some text")
	}
	if number, err := strconv.Atoi(text); err == nil && 1 <= number && number <= len(need.Options) && !slices.Contains(need.Options, text) {
		text = need.Options[number-1]
	}
	request := state.Request{Verb: state.Answer, Target: need.ID, Text: text, Choices: in.Choices, Allow: true}
	first, rest := firstWord(text)
	switch need.Kind {
	case state.Permission, state.Plan:
		request.Allow, request.Text = slices.Contains([]string{"yes", "y", "allow", "approve"}, first), rest
		if !request.Allow && !slices.Contains([]string{"no", "n", "deny", "reject"}, first) {
			return request, fmt.Errorf("answer a %s with allow, or with deny and any reason", need.Kind)
		}
		if request.Allow && rest != "" { // "yes, but only in /tmp" would allow more than was meant
			return request, errors.New("an approval takes no conditions: answer allow alone, or deny with what to do instead")
		}
	case state.Escalation, state.Circle:
		if verb := state.Verb(strings.ToLower(text)); verb == state.Resume || verb == state.Stop {
			return state.Request{Verb: verb}, nil
		}
		if rest == "" { // "no" must not set it going again
			return request, errors.New("answer with resume, with stop, or with a sentence that tells the agent what to do")
		}
		return state.Request{Verb: state.Steer, Text: text}, nil
	default:
	}
	return request, nil
}

// firstWord cuts an answer after its yes or no.
func firstWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return strings.ToLower(strings.TrimRight(word, ",.:;!")), rest
}
