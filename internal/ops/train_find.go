package ops

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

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
	known = append(known, repos.Names(here)...)
	name = cmp.Or(name, enclosingRepo())
	slices.Sort(known)
	known = slices.Compact(known)
	switch {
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

func repoHere(name string) (repos.Repo, bool) {
	dir, _ := home.Dir()
	repo, err := repos.Find(dir, name)
	return repo, err == nil
}
