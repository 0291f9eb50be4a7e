package claude

import (
	"context"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

type run struct {
	*launch.Process
	session string
	denied  string
	info    harness.Info
	reading // belongs to the goroutine that reads the output

	mu       sync.Mutex
	messages map[string]string // our ids of the messages on their way, by Claude Code's
}

func (r *run) Conversation() string { return r.session }

func (r *run) control(ctx context.Context, request controlRequest, result any) error {
	return r.Call(ctx, result, func(id string) any { return control(id, request) })
}

func (r *run) greet(ctx context.Context, tool launch.Tool, spec harness.Spec) (err error) {
	var reply struct {
		Version string `json:"claude_code_version"`
		Models  []struct {
			Value, ResolvedModel  string
			SupportedEffortLevels []string
		}
	}
	// Without this, a resumed conversation keeps the instructions that it began with.
	snapshot := false
	if err := r.control(ctx, controlRequest{Subtype: "initialize", Instructions: spec.Instructions, Snapshot: &snapshot}, &reply); err != nil {
		return err
	}
	for _, model := range reply.Models {
		r.info.Efforts = append(r.info.Efforts, model.SupportedEffortLevels...)
		for _, name := range []string{model.Value, model.ResolvedModel} {
			if name != "" && !slices.Contains(r.info.Models, name) {
				r.info.Models = append(r.info.Models, name)
			}
		}
	}
	r.info.Path = r.Path
	r.info.Version, err = tool.Supports(reply.Version)
	return err
}

func (r *run) Send(message harness.Message) error {
	line := userLine{Type: "user", UUID: uuid.NewString(), Composed: true}
	line.Message.Role, line.Message.Content = "user", message.Text
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.Hold(message); err != nil {
		return err
	}
	r.messages[line.UUID] = message.ID
	if message.Now && r.InTurn() {
		// The other way round, the interrupt could end the message's own turn.
		return r.Input.Lines(interrupt(), line)
	}
	return r.Input.Lines(line)
}

func (r *run) Interrupt() error { return r.Input.Lines(interrupt()) }

func interrupt() any { return control(uuid.NewString(), controlRequest{Subtype: "interrupt"}) }

func (r *run) Withdraw(ctx context.Context, id string) (bool, error) {
	request := controlRequest{Subtype: "cancel_async_message"}
	r.mu.Lock()
	for theirs, ours := range r.messages {
		if ours == id {
			request.Message = theirs
		}
	}
	r.mu.Unlock()
	if request.Message == "" {
		return false, nil
	}
	var reply struct{ Cancelled bool }
	if err := r.control(ctx, request, &reply); err != nil {
		return false, err
	}
	return reply.Cancelled && r.Drop(id), nil
}

func (r *run) started(theirs string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ours, ok := r.messages[theirs]; ok {
		delete(r.messages, theirs)
		r.Take(ours)
	}
}
