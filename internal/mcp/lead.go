package mcp

import (
	"errors"
	"io"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

// addLeadTools offers a lead, or an operator, its tools. Each checks again that
// the caller still holds the office.
func (s *server) addLeadTools() {
	add(s, "spawn_agent", slow(call.SpawnAgent), view.Act)
	add(s, "message_agent", quick(call.MessageAgent), view.Act)
	add(s, "agents", quick(agents), view.Tasks)
	add(s, "read_output", quick(call.ReadOutput), output)
	add(s, "answer_agent", slow(call.AnswerAgent), view.Act)
	add(s, "stop_agent", slow(call.StopAgent), view.Act)
	add(s, "resume_agent", slow(call.ResumeAgent), view.Act)
	add(s, "clean", slow(call.CleanAgents), view.Act)
	add(s, "usage", bare(call.Usage), view.Usage)
	add(s, "open_order", quick(call.OpenOrder), view.Order)
	add(s, "plan", quick(call.Plan), view.Plan)
	add(s, "decide", quick(call.Decide), view.Items)
	add(s, "close", quick(call.CloseOrder), view.Order)
	add(s, "checklist", quick(call.Checklist), view.Items)
	add(s, "memo", quick(memo), showMemos)
	add(s, "gated_run", quick(call.GatedRun), view.Gate)
	add(s, "request_secret", quick(call.RequestSecret), view.Secret)
	add(s, "nudge", quick(call.Nudge), view.Said)
	add(s, "consult", slow(call.Consult), view.Act)
	s.addMemory()
}

// addPersonTools is for a client that a person has set up to speak for them. It
// has no way to approve, to answer a permission request, or to touch a secret.
func (s *server) addPersonTools() {
	add(s, "chat", quick(call.Chat), view.Said)
	add(s, "chat_history", quick(call.ChatHistory), view.Chat)
	add(s, "steer", quick(call.Steer), view.Steer)
	add(s, "steers", quick(call.Steers), view.Steers)
	add(s, "tasks", quick(call.Tasks), view.Tasks)
	add(s, "orders", quick(call.Orders), view.Orders)
	add(s, "lead_start", slow(call.StartLead), view.Lead)
	add(s, "lead_stop", slow(call.StopLead), view.Lead)
	add(s, "lead_status", bare(call.LeadStatus), view.Lead)
	s.addPrompts()
}

func agents(c call, in ops.AgentsInput) ([]ops.Task, error) {
	return c.Tasks(ops.TasksInput{Names: in.Names})
}

func output(w io.Writer, out ops.Output) {
	if logEnd(w, out.Log); out.Report != nil {
		view.Reports(w, []ops.Report{*out.Report})
	}
}

type memoInput struct {
	ID     string   `json:"id,omitempty"`
	Text   string   `json:"text,omitempty"`
	To     []string `json:"to,omitempty"`
	Remove bool     `json:"remove,omitempty"`
	Send   bool     `json:"send,omitempty"`
}

type memos struct {
	sent   *ops.Act
	queued []ops.Item
}

// memo changes the queue, sends it, or both, and else only lists it.
func memo(c call, in memoInput) (result memos, err error) {
	if in.Remove && in.ID == "" {
		return result, errors.New("give the id of the memo to remove")
	} else if in.ID != "" || in.Text != "" {
		if _, err := c.PutMemo(ops.MemoInput{ID: in.ID, Text: in.Text, To: in.To, Remove: in.Remove}); err != nil {
			return result, err
		}
	}
	if in.Send {
		act, err := c.SendMemos(ops.SendMemosInput{})
		return memos{sent: &act}, err
	}
	result.queued, err = c.Items(state.Memos, false)
	return result, err
}

func showMemos(w io.Writer, result memos) {
	if result.sent != nil {
		view.Act(w, *result.sent)
	} else {
		view.Items(w, result.queued)
	}
}
