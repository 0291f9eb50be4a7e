package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// TrainInput chooses which changes to list.
type TrainInput struct {
	Repo string `json:"repo,omitempty"`
	All  bool   `json:"all,omitempty"`
}

// Train lists the changes that have lately ended, and then the queue.
func (s *Session) Train(in TrainInput) ([]queue.Row, error) {
	l, err := s.Ledger()
	if err == nil && in.Repo != "" {
		_, err = trainRepo(l, in.Repo)
	}
	if err != nil {
		return nil, err
	}
	return orEmpty(queue.List(l, in.Repo, in.All)), nil
}

// ErrTrainBlocked means that changes wait on something that the train cannot mend.
var ErrTrainBlocked = errors.New("the train is blocked")

// TrainWait waits until nothing is left to do: each change has ended, is held or
// is blocked, and no writer is fixing one. It returns the rows with any error.
func (s *Session) TrainWait(ctx context.Context, repo string) ([]queue.Row, error) {
	repo = cmp.Or(repo, enclosingRepo())
	rows, err := s.Train(TrainInput{Repo: repo})
	if err != nil {
		return nil, err
	}
	blocked := func(row queue.Row) bool { return row.State == state.Blocked }
	moving := func(row queue.Row) bool { return row.Open() && row.State != state.Held && !blocked(row) }
	mending := func(t *state.Task) bool {
		return (repo == "" || t.Spawn.Repo == repo) && t.State != state.Waiting && queue.Mending(s.ledger, t)
	}
	// What blocked a train may have been mended a moment ago.
	for i, row := range rows {
		if blocked(row) && !slices.ContainsFunc(rows[:i], func(r queue.Row) bool { return blocked(r) && r.Repo == row.Repo }) {
			err = errors.Join(err, queue.Nudge(s.ledger, row.Repo))
		}
	}
	if i := slices.IndexFunc(rows, queue.Row.Open); i >= 0 && !tasks.Online()[queue.Host(s.ledger, rows[i].Repo).Device] {
		s.notify("%s", rows[i].Reason)
	}
	if err != nil {
		return nil, err
	}
	err = s.ledger.Until(ctx, func() (bool, error) {
		rows = orEmpty(queue.List(s.ledger, repo, false))
		return !slices.ContainsFunc(rows, moving) && !slices.ContainsFunc(state.Tasks(s.ledger.Entries(state.TaskPrefix)), mending), nil
	})
	if i := slices.IndexFunc(rows, blocked); err == nil && i >= 0 {
		err = fmt.Errorf("%w: %s in %s: %s", ErrTrainBlocked, rows[i].Branch, rows[i].Repo, rows[i].Reason)
	}
	return rows, err
}
