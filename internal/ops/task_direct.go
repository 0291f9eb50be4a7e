package ops

import (
	"context"
	"errors"

	"github.com/fleetfs/fleet/internal/state"
)

// StopInput names a task to stop.
type StopInput struct {
	Name     string `json:"name"`
	WhenDone bool   `json:"when_done,omitempty"`
	Key      string `json:"key,omitempty"`
}

// Stop ends a task's processes. Its worktree and its conversation stay.
func (s *Session) Stop(ctx context.Context, in StopInput) (Task, error) {
	return s.askTask(ctx, in.Name, state.Request{Verb: state.Stop, WhenDone: in.WhenDone}, in.Key)
}

// ResumeInput names a task to resume.
type ResumeInput struct {
	Name string `json:"name"`
	Key  string `json:"key,omitempty"`
}

// Resume continues a task's conversation.
func (s *Session) Resume(ctx context.Context, in ResumeInput) (Task, error) {
	return s.askTask(ctx, in.Name, state.Request{Verb: state.Resume}, in.Key)
}

// SwitchInput says what is to run a task from now on.
type SwitchInput struct {
	Name string `json:"name"`
	state.Profile
	Key string `json:"key,omitempty"`
}

// Switch moves a task to another tool or model.
func (s *Session) Switch(ctx context.Context, in SwitchInput) (Task, error) {
	if in.Tool == "" {
		return Task{}, errors.New("name the tool to switch to")
	}
	return s.askTask(ctx, in.Name, state.Request{Verb: state.Switch, Profile: in.Profile}, in.Key)
}
