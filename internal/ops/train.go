package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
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
	return list(queue.List(l, in.Repo, in.All)), nil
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
		rows = list(queue.List(s.ledger, repo, false))
		return !slices.ContainsFunc(rows, func(row queue.Row) bool { return row.Open() && row.State != state.Held && !blocked(row) }) &&
			!slices.ContainsFunc(state.Tasks(s.ledger.Entries(state.TaskPrefix)), func(t *state.Task) bool {
				return (repo == "" || t.Spawn.Repo == repo) && t.State != state.Waiting && queue.Mending(s.ledger, t)
			}), nil
	})
	if i := slices.IndexFunc(rows, blocked); err == nil && i >= 0 {
		err = fmt.Errorf("%w: %s in %s: %s", ErrTrainBlocked, rows[i].Branch, rows[i].Repo, rows[i].Reason)
	}
	return rows, err
}

// trainRepo checks a repository's name. With none, it takes the one that holds
// the working directory, else the only one.
func trainRepo(l *ledger.Ledger, name string) (string, error) {
	here, err := Repos()
	hosts, hostsErr := tasks.Hosts(l)
	if err = cmp.Or(err, hostsErr); err != nil {
		return "", err
	}
	known := slices.Collect(maps.Keys(state.TrainHosts(l.Entries(state.HostPrefix))))
	for _, host := range hosts {
		known = append(known, host.Repos...)
	}
	for _, repo := range here {
		known = append(known, repo.Name)
	}
	name = cmp.Or(name, enclosingRepo())
	slices.Sort(known)
	switch known = slices.Compact(known); {
	case len(known) == 0:
		return "", errors.New("no machine has a repository yet: run `fleet repo add PATH`")
	case name == "" && len(known) > 1:
		return "", fmt.Errorf("give --repo with one of %s", strings.Join(known, ", "))
	case name != "" && !slices.Contains(known, name):
		return "", fmt.Errorf("no repository %.60q: %s", name, suggest.Among(name, known))
	}
	return cmp.Or(name, known[0]), nil
}

// onTrain finds branches that have boarded, by their names or their writers'.
func onTrain(l *ledger.Ledger, repo string, names []string) (_ string, branches []string, err error) {
	rows := queue.List(l, repo, false)
	named := func(name string) func(queue.Row) bool {
		return func(row queue.Row) bool { return row.Branch == name || row.Task == name }
	}
	if repo == "" && len(names) > 0 {
		matches := slices.DeleteFunc(slices.Clone(rows), func(row queue.Row) bool { return !named(names[0])(row) })
		if len(matches) == 1 {
			repo = matches[0].Repo
		}
	}
	if repo, err = trainRepo(l, repo); err != nil {
		return "", nil, err
	}
	rows = slices.DeleteFunc(rows, func(row queue.Row) bool { return row.Repo != repo })
	for _, name := range names {
		if queue.Branch(l, repo, name) != nil {
			branches = append(branches, name)
		} else if i := slices.IndexFunc(rows, named(name)); i >= 0 {
			branches = append(branches, rows[i].Branch)
		} else {
			var choices []string
			for _, row := range rows {
				choices = append(choices, row.Branch)
			}
			return "", nil, fmt.Errorf("%.60q is not on the train of %s: %s", name, repo, suggest.Among(name, choices))
		}
	}
	return repo, branches, nil
}

// enclosingRepo returns the registered repository that holds the working directory, or "".
func enclosingRepo() string {
	here, _ := Repos()
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	for _, repo := range here {
		if inside, err := filepath.Rel(repo.Path, dir); err == nil && filepath.IsLocal(inside) {
			return repo.Name
		}
	}
	return ""
}
