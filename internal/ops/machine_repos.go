package ops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

const changeRepos = "change where this machine accepts work"

// AddRepoInput describes a repository. What is not given is found, or kept from
// the last time that it was added.
type AddRepoInput struct {
	Path, Name, Base string
	Setup            *string
	Unconfined       *bool
}

// over fills in the input from the entry that it would change, if there is one.
func (in AddRepoInput) over(path string) (repo repos.Repo) {
	top, _ := git.Top(path)
	known, _ := Repos() // Add reports a damaged list
	if i := slices.IndexFunc(known, func(r repos.Repo) bool { return home.SamePlace(r.Path, top) && cmp.Or(in.Name, r.Name) == r.Name }); i >= 0 {
		repo = known[i]
	}
	repo.Name, repo.Base = cmp.Or(in.Name, repo.Name), cmp.Or(in.Base, repo.Base)
	repo.Setup, repo.Unconfined = *cmp.Or(in.Setup, &repo.Setup), *cmp.Or(in.Unconfined, &repo.Unconfined)
	return repo
}

// AddRepo lets this machine accept work in a repository.
func (s *Session) AddRepo(ctx context.Context, in AddRepoInput) (repo repos.Repo, err error) {
	if err := s.outsideAgent(changeRepos); err != nil {
		return repo, err
	}
	path, err := home.Abs(in.Path)
	if err != nil {
		return repo, err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return repo, fmt.Errorf("%s is not a directory", path)
	}
	repo = in.over(path)
	origin, err := git.FindOrigin(ctx, path, repo.Base)
	if err != nil {
		return repo, err
	}
	repo.Path, repo.Remote, repo.Base = filepath.Clean(origin.Dir), origin.Remote, origin.Base
	if folder := filepath.Base(repo.Path); repo.Name == "" {
		repo.Name = folder
		if protocol.CheckTopic(folder) != nil {
			repo.Name = protocol.Slug(folder)
		}
	}
	if protocol.CheckTopic(repo.Name) != nil {
		return repo, fmt.Errorf("%.60q cannot name a repository: give --name with letters, digits, dots, - and _", repo.Name)
	}
	if err := protocol.CheckFolder(repo.Name); err != nil {
		return repo, fmt.Errorf("%w, so give --name", err)
	}
	dir, err := home.Create()
	if err != nil {
		return repo, err
	}
	if !repo.Unconfined {
		if _, err := askNode(ctx, s, control.CanConfine, control.Nothing{}, nil); err != nil {
			return repo, fmt.Errorf("%w; or add the repository with --unconfined, and agents can then do whatever you can", err)
		}
	}
	if err := repos.Add(dir, repo); err != nil {
		return repo, err
	}
	offer, err := askNode(ctx, s, control.Offer, control.Nothing{}, nil)
	for _, fault := range offer.Faults("") {
		s.notify("%s", fault)
	}
	if err == nil && len(offer.Tools)+len(offer.Unusable) == 0 {
		s.notify("no coding tool was found: install Claude Code or Codex, or run `fleet config set tools.TOOL.command PATH`")
	}
	return repo, err
}

// RemoveRepo stops this machine from starting work in a repository.
func (s *Session) RemoveRepo(ctx context.Context, name string) (repos.Repo, error) {
	if err := s.outsideAgent(changeRepos); err != nil {
		return repos.Repo{}, err
	}
	dir, err := home.Create()
	if err != nil {
		return repos.Repo{}, err
	}
	removed, err := repos.Remove(dir, name)
	_, _ = control.Offer.Call(ctx, control.Home(dir), control.Nothing{}, nil) // a node that is down offers nothing
	return removed, err
}

// Repos lists the repositories in which this machine accepts work.
func Repos() ([]repos.Repo, error) {
	dir, err := home.Dir()
	all, listErr := repos.List(dir)
	return orEmpty(all), cmp.Or(err, listErr)
}

// Hosts lists the machines that take work, with what each offers.
func (s *Session) Hosts() ([]tasks.Host, error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	hosts, err := tasks.Hosts(l)
	return orEmpty(hosts), err
}
