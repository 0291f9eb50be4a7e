package acp

import (
	"cmp"
	"encoding/json"
	"io"
	"log/slog"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// A toolCall gathers the updates of one call.
type toolCall struct {
	name      string
	kind      sdk.ToolKind
	input     json.RawMessage
	output    string
	announced bool
}

// read handles the agent's updates itself, and passes the rest to the library.
// That hangs up at a line of 10 MB, or when 1,024 updates wait, as they do when a
// long conversation is replayed.
func (r *run) read(connected chan<- struct{}) {
	rest, pass := io.Pipe()
	r.agent = sdk.NewClientSideConnection(client{run: r}, r.Input, rest)
	r.agent.SetLogger(slog.New(slog.DiscardHandler))
	close(connected)
	go func() {
		<-r.agent.Done()
		_ = rest.Close()
	}()
	launch.ReadLines(r.Process, func(line json.RawMessage) {
		var message struct {
			Method string
			Params json.RawMessage
		}
		var notification sdk.SessionNotification
		switch {
		case json.Unmarshal(line, &message) != nil:
		case message.Method != sdk.ClientMethodSessionUpdate:
			if _, err := pass.Write(append(line, '\n')); err != nil {
				r.Fail(harness.Failf(harness.AbnormalExit, "the agent wrote a message that is too long to read"))
			}
		case json.Unmarshal(message.Params, &notification) == nil: // else it is of a newer kind
			r.update(notification.Update)
		}
	})
	_ = pass.Close()
	<-r.agent.Done()
}

func (r *run) update(update sdk.SessionUpdate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.prompts == 0: // a loaded conversation is being replayed
	case update.UsageUpdate != nil:
		r.price(update.UsageUpdate.Cost)
		if fill := update.UsageUpdate; fill.Used > 0 { // OpenCode says 0 after a call that did not finish
			r.Emit(harness.ContextFill{Used: fill.Used, Size: fill.Size})
		}
	case update.SubagentUpdate != nil:
		r.FailForSubagents("it started one")
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil:
		r.text.WriteString(update.AgentMessageChunk.Content.Text.Text)
	case update.ToolCall != nil:
		u := update.ToolCall
		r.flush()
		call := &toolCall{name: *cmp.Or(u.Name, &u.Title), kind: u.Kind, input: u.RawInput, output: text(u.Content)}
		if r.tools[u.ToolCallId] = call; r.openCode && call.name == "task" {
			r.FailForSubagents("the tool task")
		}
		r.advance(u.ToolCallId, call, u.Status)
	case update.ToolCallUpdate != nil && r.tools[update.ToolCallUpdate.ToolCallId] != nil:
		u := update.ToolCallUpdate
		call := r.tools[u.ToolCallId]
		if input, ok := u.RawInput.Value(); ok {
			call.input = input
		}
		if content, ok := u.Content.Value(); ok {
			call.output = text(content)
		}
		status, _ := u.Status.Value()
		r.advance(u.ToolCallId, call, status)
	}
}

// advance announces a call once it runs, as its input is not known before.
func (r *run) advance(id sdk.ToolCallId, call *toolCall, status sdk.ToolCallStatus) {
	if status == "" || status == sdk.ToolCallStatusPending {
		return
	}
	if !call.announced {
		call.announced = true
		r.Emit(harness.ToolStarted{ID: string(id), Name: call.name, Input: launch.Brief(call.input)})
	}
	if status == sdk.ToolCallStatusInProgress {
		r.handOver()
		return
	}
	r.Emit(harness.ToolEnded{ID: string(id), Output: launch.Tail(call.output), Failed: status == sdk.ToolCallStatusFailed})
	if delete(r.tools, id); len(r.tools) == 0 && !r.cancelled {
		r.takeHanded()
	}
}

func (r *run) flush() {
	if r.text.Len() > 0 {
		r.Emit(harness.Text{Text: r.text.String()})
		r.text.Reset()
	}
}

func text(content []sdk.ToolCallContent) (all string) {
	for _, part := range content {
		if part.Content != nil && part.Content.Content.Text != nil {
			all += part.Content.Content.Text.Text
		}
	}
	return all
}
