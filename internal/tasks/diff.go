package tasks

import (
	"context"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// A Diff is what a writer's commits change. It travels through the owner's private
// folder, where no agent reads it.
type Diff struct {
	Head  string `json:"head"`
	Patch string `json:"patch"`
	// Cut means that Patch is only the start.
	Cut bool `json:"cut,omitempty"`
}

// RecordKind names the record.
func (Diff) RecordKind() string { return "diff" }

// PostDiff lets all the owner's machines see what a task has committed.
func PostDiff(ctx context.Context, l *ledger.Ledger, tree git.Worktree, taskID, tip string) error {
	const room = 100 << 10 // under half of a record, since escaping can double it
	patch, whole, err := tree.Diff(ctx, tip, room)
	if err != nil {
		return err
	}
	own, err := l.Own()
	if err != nil {
		return err
	}
	return own.Post(taskID, Diff{tip, strings.Map(printable, patch), !whole})
}

// printable spares the record the bytes whose escapes are the longest.
func printable(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' && r != '\r' {
		return '\uFFFD'
	}
	return r
}

// UnpostDiff is the reverse of PostDiff.
func UnpostDiff(l *ledger.Ledger, taskID string) error {
	own, err := l.Own()
	if err != nil {
		return err
	}
	return ledger.Unpost[Diff](own, taskID)
}

// ReadDiff returns what a task's host has posted, if anything.
func ReadDiff(l *ledger.Ledger, task *state.Task) (Diff, error) {
	own, err := l.Own()
	if err != nil {
		return Diff{}, err
	}
	diff, _ := ledger.Posted[Diff](own, task.Spawn.Host, task.ID)
	return diff, nil
}
