package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

func (s *Session) leads() bool { return s.Supervised != nil && s.Supervised.Role.Leads() }

// asLead returns who the caller is, if it is the fleet's lead now.
func (s *Session) asLead() (tasks.Author, *ledger.Ledger, error) {
	if !s.leads() {
		return tasks.Author{}, nil, errors.New("only the lead can do this")
	}
	l, err := s.Ledger()
	if err != nil {
		return tasks.Author{}, nil, err
	}
	office := lead.Office(l)
	if !office.Held() || office.Conversation() != s.Supervised.Conversation {
		return tasks.Author{}, nil, errors.New("you are no longer the lead: end your turn")
	}
	return tasks.Author{Name: state.Lead, MostOpen: orchestratorCap, Term: office.Term}, l, nil
}

// worker returns a task that the lead may direct. A reviewer is not one: nothing
// may sway a verdict.
func (s *Session) worker(name string) (*state.Task, error) {
	_, l, err := s.asLead()
	if err != nil {
		return nil, err
	}
	task, err := tasks.Find(l, name)
	if err == nil && (task.Spawn.Role != "" || task.Requests[0].By == state.ByTrain || task.Requests[0].By == state.AutoPilot) {
		return nil, fmt.Errorf("%s is not yours to direct", name)
	}
	return task, err
}

// An Act is what came of something that a lead did to agents.
type Act struct {
	// Proposed, if set, is what the person has been asked to confirm. Nothing else is.
	Proposed  string     `json:"proposed,omitempty"`
	Task      *Task      `json:"task,omitempty"`
	Steer     *Steer     `json:"steer,omitempty"`
	Cleanings []Cleaning `json:"cleanings,omitempty"`
	Mailed    []string   `json:"mailed,omitempty"`
}

func taskAct(task Task, err error) (Act, error) { return Act{Task: &task}, err }

// SpawnAgentInput describes a worker.
type SpawnAgentInput struct {
	Name    string     `json:"name"`
	Prompt  string     `json:"prompt"`
	Order   string     `json:"order,omitempty"`
	Kind    state.Kind `json:"kind,omitempty"`
	Size    string     `json:"size,omitempty"`
	Paths   []string   `json:"paths,omitempty"`
	After   []string   `json:"after,omitempty"`
	Repo    string     `json:"repo,omitempty"`
	On      string     `json:"on,omitempty"`
	Profile string     `json:"profile,omitempty"`
	Tool    string     `json:"tool,omitempty"`
	Model   string     `json:"model,omitempty"`
}

// SpawnAgent starts a worker, as part of the only open order if none is named.
func (s *Session) SpawnAgent(ctx context.Context, in SpawnAgentInput) (Act, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	order, err := lead.FindOpenOrder(l, in.Order)
	if err != nil && !errors.Is(err, lead.ErrNoOrder) {
		return Act{}, err
	} else if order != nil {
		in.Order = order.Name
		if i := slices.IndexFunc(order.Plan.Parts, func(p state.Part) bool { return p.Name == in.Name }); i >= 0 {
			part := order.Plan.Parts[i]
			if in.Size = cmp.Or(in.Size, part.Size); in.Paths == nil {
				in.Paths = part.Paths
			}
			if in.After == nil {
				in.After = part.After
			}
		}
	}
	return s.start(ctx, l, in, "")
}

func (s *Session) start(ctx context.Context, l *ledger.Ledger, in SpawnAgentInput, brief string) (Act, error) {
	if in.Repo = cmp.Or(in.Repo, lead.Office(l).Repo); in.Repo == "" {
		return Act{}, errors.New("name the repository")
	}
	spawn := SpawnInput{
		Name: in.Name, Repo: in.Repo, Prompt: in.Prompt, Kind: in.Kind, Tool: in.Tool, Model: in.Model, Profile: in.Profile, On: in.On,
		Paths: in.Paths, After: in.After, Size: in.Size, Key: s.confirmed, order: in.Order, brief: brief,
	}
	if !s.asksFirst() {
		return taskAct(s.Spawn(ctx, spawn))
	}
	host, profile, err := tasks.Place(l, s.orderOf(spawn))
	if err = cmp.Or(protocol.CheckNewName(in.Name), err); err != nil {
		return Act{}, err
	}
	in.On, in.Tool, in.Model = host.Device, profile.Tool, profile.Model // what is shown is what will run
	shown := fmt.Sprintf("Start %s on %s, to %s in %s with %s:\n%s", in.Name, host.Name, cmp.Or(in.Kind, state.Write), in.Repo, strings.TrimSpace(in.Tool+" "+in.Model), in.Prompt)
	return s.propose(proposal{Start: &in, Brief: brief}, shown)
}

// ConsultInput is a question for an adviser.
type ConsultInput struct {
	Question string `json:"question"`
	Repo     string `json:"repo,omitempty"`
	Profile  string `json:"profile,omitempty"`
}

// Consult starts an agent that can only read. Its advice is its report.
func (s *Session) Consult(ctx context.Context, in ConsultInput) (Act, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	name := "adviser-" + tasks.Short(protocol.NewID())
	return s.start(ctx, l, SpawnAgentInput{Name: name, Prompt: in.Question, Kind: state.Read, Repo: in.Repo, Profile: in.Profile}, lead.ConsultBrief)
}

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
	task, err := s.worker(in.Name)
	if err != nil {
		return Act{}, err
	} else if s.asksFirst() && task.State.Closed() { // it would start again
		return s.propose(proposal{Message: &in}, fmt.Sprintf("Start %s again, and tell it:\n%s", where(task), in.Text))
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
	task, err := s.worker(in.Name)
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
	task, err := s.worker(in.Name)
	if err != nil {
		return Act{}, err
	} else if s.asksFirst() {
		return s.propose(proposal{Stop: in.Name}, fmt.Sprintf("Stop %s, which is %s.", where(task), task.State))
	}
	return taskAct(s.Stop(ctx, StopInput{Name: in.Name, Key: s.confirmed}))
}

// ResumeAgent continues a task's conversation.
func (s *Session) ResumeAgent(ctx context.Context, in AgentInput) (Act, error) {
	task, err := s.worker(in.Name)
	if err != nil {
		return Act{}, err
	} else if s.asksFirst() {
		return s.propose(proposal{Resume: in.Name}, fmt.Sprintf("Resume %s, which is %s.", where(task), task.State))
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
			if _, err := s.worker(work.Name); err == nil && !work.Open() && !work.Cleaned && work.Attempt != "" && (work.Ours() || s.asksFirst()) && (order == nil || !order.Open()) {
				in.Names = append(in.Names, work.Name)
			}
		}
	}
	shown := []string{"Remove these worktrees and their conversations, where that loses no work:"}
	for _, name := range in.Names {
		task, err := s.worker(name)
		if err != nil {
			return Act{}, err
		}
		shown = append(shown, where(task)+": "+task.Worktree)
	}
	if len(in.Names) == 0 {
		return Act{}, errors.New("there is nothing to clean")
	} else if s.asksFirst() {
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

// ReadOutput returns a task's transcript, and its last report.
func (s *Session) ReadOutput(in AgentInput) (output Output, err error) {
	reports, err := s.Reports(TasksInput{Names: []string{in.Name}})
	if err != nil {
		return output, err
	} else if len(reports) > 0 {
		output.Report = &reports[len(reports)-1]
	}
	output.Log, err = s.Logs(LogsInput(in))
	return output, err
}
