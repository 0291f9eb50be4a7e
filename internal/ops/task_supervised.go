package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// Supervised is an agent as the node that runs it knows it.
type Supervised struct {
	Fleet, Name string
	Kind        state.Kind
	Worktree    string
	// Inspects marks a train's reviewer, which gets no mail.
	Inspects bool
	// Prompts are the run's own.
	Prompts prompts.Set
	// Keeper sets the terms on which the agent changes a memory, or refuses.
	Keeper func(*memory.Store) error
	// Grant is set for a standing agent.
	Grant *standing.Grant
	// Described is told of each tool that the agent is offered.
	Described func(prompt, text string)
	Role      state.Role
	// Conversation is for a lead: the term in which its own began.
	Conversation state.Term
	// State signs what the agent says, as part of this run.
	State func(context.Context, state.Statement) error
}

// Results lists what an agent of this kind can report.
func (a Supervised) Results() []state.Result {
	switch a.Kind {
	case state.Write:
		return []state.Result{state.Ready, state.Completed, state.GaveUp}
	case state.Review:
		return []state.Result{state.Approve, state.Block, state.GaveUp}
	default:
		return []state.Result{state.Completed, state.GaveUp}
	}
}

// ReportInput is an agent's word on how its task ended.
type ReportInput struct {
	Result   state.Result    `json:"result"`
	Summary  string          `json:"summary"`
	Findings []state.Finding `json:"findings,omitempty"`
}

// Report is for a supervised agent. Its host passes it on when the turn ends.
func (s *Session) Report(ctx context.Context, in ReportInput) (Nothing, error) {
	blocking := slices.ContainsFunc(in.Findings, func(f state.Finding) bool { return f.Blocking })
	switch {
	case s.Supervised == nil:
		return Nothing{}, errNotSupervised
	case !slices.Contains(s.Supervised.Results(), in.Result):
		return Nothing{}, fmt.Errorf("the result must be one of %v", s.Supervised.Results())
	case in.Result == state.Approve && blocking:
		return Nothing{}, errors.New("an approval cannot have a blocking finding")
	}
	said := state.Statement{Result: in.Result, Text: in.Summary, Findings: in.Findings}
	return Nothing{}, s.sayToHost(ctx, said)
}

// AskLeadInput is a question for whoever gave the task.
type AskLeadInput struct {
	Question       string   `json:"question"`
	Options        []string `json:"options,omitempty"`
	Recommendation string   `json:"recommendation,omitempty"`
	Irreversible   bool     `json:"irreversible,omitempty"`
}

// AskLead is for a supervised agent. The answer comes as a later message.
func (s *Session) AskLead(ctx context.Context, in AskLeadInput) (Nothing, error) {
	if s.Supervised == nil {
		return Nothing{}, errNotSupervised
	}
	return Nothing{}, s.sayToHost(ctx, state.Statement{
		Result: state.Asks, Text: in.Question, Options: in.Options, Recommendation: in.Recommendation, Irreversible: in.Irreversible,
	})
}

var errNotSupervised = errors.New("only an agent that a node supervises can do this")

func (s *Session) sayToHost(ctx context.Context, said state.Statement) error {
	const longest = 16 << 10
	if strings.TrimSpace(said.Text) == "" {
		return errors.New("the text is empty")
	}
	whole := string(state.Encode(said).Encode())
	if err := cmp.Or(protocol.CheckText("text", said.Text, longest), protocol.CheckText("whole", whole, 3*longest)); err != nil {
		return fmt.Errorf("%w: shorten it, and share the rest with context_put", err)
	}
	return s.Supervised.State(ctx, said)
}
