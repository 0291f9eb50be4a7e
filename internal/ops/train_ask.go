package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// TrainRequest names branches of one repository.
type TrainRequest struct {
	Branches []string `json:"branches"`
	Repo     string   `json:"repo,omitempty"`
	Key      string   `json:"key,omitempty"`
}

var errNoBranch = errors.New("name at least one branch")

// TrainAdd boards branches. Where this machine has the repository, each boards at
// the commit that it has now, and a person's local commits are pushed first.
func (s *Session) TrainAdd(ctx context.Context, in TrainRequest) ([]queue.Row, error) {
	author, l, err := s.asDirector()
	if err != nil {
		return nil, err
	}
	if len(in.Branches) == 0 {
		return nil, errNoBranch
	}
	repo, err := trainRepo(l, in.Repo)
	if err = cmp.Or(err, tasks.CheckPrivate(l), git.CheckBranches(in.Branches)); err != nil {
		return nil, err
	}
	in.Branches = branchesOfWriters(ctx, l, repo, in.Branches)
	var offers []git.Offer
	if here, registered := repoHere(repo); registered {
		if offers, err = here.Origin().Offer(ctx, in.Branches, author.Person); err != nil {
			return nil, err
		}
	} else {
		for _, name := range in.Branches {
			offers = append(offers, git.Offer{Branch: name})
		}
	}
	var boardings []state.Boarding
	var names []string
	for _, offer := range offers {
		if offer.Pushed {
			s.notify("pushed %s", offer.Branch)
		}
		if !slices.Contains(names, offer.Branch) {
			boardings = append(boardings, state.Boarding{Repo: repo, Branch: offer.Branch, Head: offer.Head})
			names = append(names, offer.Branch)
		}
	}
	if queue.Host(l, repo).Epoch == 0 {
		if _, err := moveTrain(l, author, repo, "", ""); err != nil {
			return nil, err
		}
	}
	if err := queue.Board(l, author.Name, ledger.KeyID(author.Name, in.Key), boardings...); err != nil {
		return nil, err
	}
	return queue.Rows(l, repo, names), nil
}

// branchesOfWriters puts its branch in place of a writer's name, unless a branch has that name.
func branchesOfWriters(ctx context.Context, l *ledger.Ledger, repo string, names []string) []string {
	here, registered := repoHere(repo)
	origin, branches := here.Origin(), slices.Clone(names)
	for i, name := range names {
		task := l.Task(name)
		if task == nil || task.Branch == "" || task.Spawn.Repo != repo || queue.Branch(l, repo, name) != nil {
			continue
		}
		if !registered || origin.Commit(ctx, "refs/heads/"+name)+origin.Tracked(ctx, name) == "" {
			branches[i] = task.Branch
		}
	}
	return branches
}

// TrainHold keeps branches from landing, even if they board again.
func (s *Session) TrainHold(ctx context.Context, in TrainRequest) ([]queue.Row, error) {
	return s.askTrain(ctx, in, func(author tasks.Author, repo, branch string) error {
		return queue.Hold(s.ledger, author, repo, branch, false, in.Key)
	})
}

// TrainRelease ends holds.
func (s *Session) TrainRelease(ctx context.Context, in TrainRequest) ([]queue.Row, error) {
	return s.askTrain(ctx, in, func(author tasks.Author, repo, branch string) error {
		return queue.Hold(s.ledger, author, repo, branch, true, in.Key)
	})
}

// TrainDrop takes changes off the train. Their branches stay.
func (s *Session) TrainDrop(ctx context.Context, in TrainRequest) ([]queue.Row, error) {
	return s.askTrain(ctx, in, func(author tasks.Author, repo, branch string) error {
		return queue.Drop(s.ledger, author, repo, branch, in.Key)
	})
}

// askTrain makes a request about each branch, and gives a train that is in reach
// a while to hear of it: until then, the change may still land.
func (s *Session) askTrain(
	ctx context.Context, in TrainRequest, ask func(author tasks.Author, repo, branch string) error,
) (rows []queue.Row, _ error) {
	const patience = 10 * time.Second
	author, l, err := s.asDirector()
	if err != nil {
		return nil, err
	}
	if len(in.Branches) == 0 {
		return nil, errNoBranch
	}
	repo, branches, err := onTrain(l, in.Repo, in.Branches)
	for _, branch := range branches {
		err = errors.Join(err, ask(author, repo, branch))
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = l.Until(ctx, func() (bool, error) {
		rows = queue.Rows(l, repo, branches)
		return !slices.ContainsFunc(rows, func(row queue.Row) bool { return !row.Heard }) || !tasks.Online()[queue.Host(l, repo).Device], nil
	})
	return rows, nil
}
