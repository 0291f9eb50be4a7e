package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
)

// MessageAgentInput is a lead's words to an agent.
type MessageAgentInput struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Now     bool   `json:"now,omitempty"`
	ReplyTo string `json:"reply_to,omitempty"`
}

// MessageAgent steers a task. To any other agent it sends mail.
func (s *Session) MessageAgent(in MessageAgentInput) (Act, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	if l.Task(in.Name) == nil && l.Fleet.HasAgent(in.Name) && in.Name != state.Lead {
		return Act{Mailed: []string{in.Name}}, mailAsLead(l, in.Name, in.Text, in.ReplyTo, "")
	}
	task, err := s.findWorker(in.Name)
	if err != nil {
		return Act{}, err
	}
	if s.asksFirst() && task.State.Closed() { // it would start again
		return s.propose(proposal{Message: &in}, fmt.Sprintf("Start %s again, and tell it:\n%s", describeTask(task), in.Text))
	}
	steer, err := s.Steer(SteerInput{Name: in.Name, Text: in.Text, Now: in.Now, Key: s.confirmed})
	return Act{Steer: &steer}, err
}

// AnswerAgentInput is the reply to a worker's question.
type AnswerAgentInput struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// AnswerAgent answers the oldest question that a task has put to the lead.
func (s *Session) AnswerAgent(ctx context.Context, in AnswerAgentInput) (Act, error) {
	task, err := s.findWorker(in.Name)
	if err != nil {
		return Act{}, err
	}
	for _, need := range task.Needs {
		if need.Of == state.Lead && need.Kind == state.Question {
			return taskAct(s.Answer(ctx, AnswerInput{KeyedRef: KeyedRef{ID: need.ID}, Text: in.Text}))
		}
	}
	if i := slices.IndexFunc(task.Needs, func(n state.Need) bool { return n.Of == "" }); i >= 0 {
		return Act{}, fmt.Errorf("only the person can answer the %s of %s", task.Needs[i].Kind, in.Name)
	}
	return Act{}, fmt.Errorf("%s has no question for you: use message_agent", in.Name)
}

// AgentInput names a task.
type AgentInput struct {
	Name string `json:"name"`
}

// StopAgent stops a task.
func (s *Session) StopAgent(ctx context.Context, in AgentInput) (Act, error) {
	task, err := s.findWorker(in.Name)
	if err != nil {
		return Act{}, err
	}
	if s.asksFirst() {
		return s.propose(proposal{Stop: in.Name}, fmt.Sprintf("Stop %s, which is %s.", describeTask(task), task.State))
	}
	return taskAct(s.Stop(ctx, StopInput{Name: in.Name, Key: s.confirmed}))
}

// ResumeAgent continues a task's conversation.
func (s *Session) ResumeAgent(ctx context.Context, in AgentInput) (Act, error) {
	task, err := s.findWorker(in.Name)
	if err != nil {
		return Act{}, err
	}
	if s.asksFirst() {
		return s.propose(proposal{Resume: in.Name}, fmt.Sprintf("Resume %s, which is %s.", describeTask(task), task.State))
	}
	return taskAct(s.Resume(ctx, ResumeInput{Name: in.Name, Key: s.confirmed}))
}

// AgentsInput picks tasks.
type AgentsInput struct {
	Names []string `json:"names,omitempty"`
}

// CleanAgents removes the worktrees of ended tasks, where that loses no work. With
// no names, a lead cleans only after itself, and leaves its open orders alone.
func (s *Session) CleanAgents(ctx context.Context, in AgentsInput) (Act, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	if b := lead.Read(l); len(in.Names) == 0 {
		for _, work := range b.Work {
			order := b.Order(work.Spawn.Order)
			spent := !work.Open() && !work.Cleaned && work.Attempt != "" && (order == nil || !order.Open())
			if _, err := s.findWorker(work.Name); err == nil && spent && (work.Ours() || s.asksFirst()) {
				in.Names = append(in.Names, work.Name)
			}
		}
	}
	shown := []string{"Remove these worktrees and their conversations, where that loses no work:"}
	for _, name := range in.Names {
		task, err := s.findWorker(name)
		if err != nil {
			return Act{}, err
		}
		shown = append(shown, describeTask(task)+": "+task.Worktree)
	}
	if len(in.Names) == 0 {
		return Act{}, errors.New("there is nothing to clean")
	}
	if s.asksFirst() {
		return s.propose(proposal{Clean: in.Names}, strings.Join(shown, "\n"))
	}
	cleanings, err := s.Clean(ctx, CleanInput{Names: in.Names, Yes: true, Key: s.confirmed})
	return Act{Cleanings: cleanings}, err
}

// An Output is the end of what an agent has said and done.
type Output struct {
	Log    Log     `json:"log"`
	Report *Report `json:"report"`
}

// ReadOutput returns the end of a task's transcript, and its last report.
func (s *Session) ReadOutput(in AgentInput) (output Output, err error) {
	reports, err := s.Reports(TasksInput{Names: []string{in.Name}})
	if err != nil {
		return output, err
	} else if len(reports) > 0 {
		output.Report = &reports[len(reports)-1]
	}
	output.Log, err = s.LogEnd(LogsInput{Name: in.Name})
	return output, err
}
