package acp

import (
	"encoding/json"
	"io"
	"log/slog"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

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
	launch.ReadLines(r.Process, func(line json.RawMessage) { r.hear(line, pass) })
	_ = pass.Close()
	<-r.agent.Done()
}

func (r *run) hear(line json.RawMessage, library io.Writer) {
	var message struct {
		Method string
		Params json.RawMessage
	}
	var notification sdk.SessionNotification
	switch {
	case json.Unmarshal(line, &message) != nil:
	case message.Method != sdk.ClientMethodSessionUpdate:
		if _, err := library.Write(append(line, '\n')); err != nil {
			r.Fail(harness.Failf(harness.AbnormalExit, "the agent wrote a message that is too long to read"))
		}
	case json.Unmarshal(message.Params, &notification) == nil: // else it is of a newer kind
		r.update(notification.SessionId, notification.Update)
	}
}

func (r *run) update(session sdk.SessionId, update sdk.SessionUpdate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.prompts == 0: // a loaded conversation is being replayed
	case update.SubagentUpdate != nil:
		r.FailForSubagents("it started one")
	case session != r.session:
	case update.UsageUpdate != nil:
		r.price(update.UsageUpdate.Cost)
		if fill := update.UsageUpdate; fill.Used > 0 { // OpenCode says 0 after a call that did not finish
			r.Emit(harness.ContextFill{Used: fill.Used, Size: fill.Size})
		}
	case update.AgentMessageChunk != nil && update.AgentMessageChunk.Content.Text != nil:
		if id := update.AgentMessageChunk.MessageId; id != nil && *id != r.message {
			r.flush()
			r.message = *id
		}
		r.text.WriteString(update.AgentMessageChunk.Content.Text.Text)
	case update.ToolCall != nil:
		r.begin(update.ToolCall)
	case update.ToolCallUpdate != nil:
		u := update.ToolCallUpdate
		r.amend(sdk.ToolCallUpdate{ToolCallId: u.ToolCallId, Name: u.Name, Title: u.Title, Kind: u.Kind, Status: u.Status, RawInput: u.RawInput, RawOutput: u.RawOutput, Content: u.Content})
	}
}

func (r *run) flush() {
	if r.text.Len() > 0 {
		r.Emit(harness.Text{Text: r.text.String()})
		r.text.Reset()
	}
}
