package claude

import (
	"errors"
	"slices"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// reading is what one line of output leaves for a later one.
type reading struct {
	offered     harness.Offered
	lastMessage string
	streaming   string // the message whose fragments are coming
	fill        harness.ContextFill
	counted     harness.Usage // so far in this turn
	refusal     line          // the turn's last failed model call
	limit       harness.Limit // the window that is used up
}

func (r *run) handle(l line) {
	switch l.Type {
	case "command_lifecycle":
		if l.State == "started" {
			r.started(l.Command)
		}
	case "system":
		r.system(l)
	case "assistant":
		r.assistant(l)
	case "stream_event":
		if l.Event.Type == "message_start" {
			r.streaming = l.Event.Message.ID
		} else if l.Event.Delta.Text != "" {
			r.Emit(harness.Fragment{ID: r.streaming, Text: l.Event.Delta.Text})
		}
	case "user":
		for _, b := range l.Message.Content {
			if b.Type == "tool_result" {
				r.Emit(harness.ToolEnded{ID: b.ToolUseID, Output: launch.Tail(b.Content.text()), Failed: b.IsError})
			}
		}
	case "rate_limit_event":
		r.limits(l)
	case "result":
		r.result(l)
	case "control_request":
		r.request(l.ID, l.Request)
	case "control_cancel_request":
		r.Retract(l.ID)
	case "control_response":
		var err error
		if l.Response.Subtype == "error" {
			err = errors.New(l.Response.Error)
		}
		r.Reply(l.Response.ID, l.Response.Response, err)
	}
}

func (r *run) system(l line) {
	switch l.Subtype {
	case "init":
		for _, tool := range []string{"Agent", "Task", "Workflow"} {
			if slices.Contains(l.Tools, tool) {
				r.FailForSubagents("the tool " + tool)
			}
		}
		if l.Model != r.offered.Model || !slices.Equal(l.Tools, r.offered.Tools) {
			r.offered = harness.Offered{Model: l.Model, Tools: l.Tools}
			r.Emit(r.offered)
		}
	case "api_retry":
		r.Emit(harness.Retrying{Reason: l.Error})
	}
}

func (r *run) assistant(l line) {
	if l.Error != "" {
		r.refusal = l // Claude Code's own words, which the result repeats
		return
	}
	if l.Message.ID != r.lastMessage {
		r.lastMessage = l.Message.ID
		r.count(l.Message.Usage)
	}
	for _, b := range l.Message.Content {
		switch b.Type {
		case "text":
			r.Emit(harness.Text{Text: b.Text})
		case "tool_use":
			r.Emit(harness.ToolStarted{ID: b.ID, Name: b.Name, Input: launch.Brief(b.Input)})
		}
	}
}
