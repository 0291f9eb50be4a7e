package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// The files of a task, beside its transcript.
const (
	workDir  = "work"
	storeDir = "store"
	stateDir = "state"
	tempDir  = "tmp"
	// These empty files say that a thing was done.
	builtMark  = "built"
	setUpMark  = "set-up"
	pushedMark = "pushed"
)

// A site is a task's worktree, and the repository that it came from.
type site struct {
	*actor
	task  *state.Task // as it was when the site was opened
	repo  repos.Repo
	tree  git.Worktree
	start string // the commit where the branch began

	busy      sync.Mutex
	published string // where the branch in the user's repository was left
}

func (a *actor) openSite(task *state.Task) (*site, error) {
	repo, err := findRepo(a.home, task)
	return &site{
		actor: a, task: task, repo: repo, start: task.Base, published: cmp.Or(task.Head, task.Base),
		tree: git.Worktree{Origin: repo.Origin(), Path: a.files.Path(workDir), Store: a.files.Path(storeDir), Branch: task.Branch},
	}, err
}

func (s *site) temp() string { return s.files.Path(tempDir) }

func (s *site) marked(mark string) bool {
	_, err := os.Stat(s.files.Path(mark))
	return err == nil
}

func (s *site) mark(mark string) error { return os.WriteFile(s.files.Path(mark), nil, 0o600) }

// latestBase fetches the base. With the remote out of reach, work goes on from
// the base as it was last seen.
func (s *site) latestBase(ctx context.Context) (string, error) {
	lock, _ := s.fetching.LoadOrStore(s.repo.Path, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if err := s.tree.Fetch(ctx, s.repo.Base); err != nil {
		s.transcript.write("node", "the base may be out of date: "+git.WithoutCredentialsIn(err.Error()))
	}
	return s.tree.BaseCommit(ctx)
}

func (s *site) tryToRefreshBase(ctx context.Context) {
	if err := s.refreshBase(ctx); ctx.Err() == nil {
		s.warn("cannot refresh its base", err)
	}
}

func (s *site) refreshBase(ctx context.Context) error {
	base, err := s.latestBase(ctx)
	if err != nil {
		return err
	}
	if err := s.tree.SetBase(ctx, base); err != nil {
		return err
	}
	return s.follow(ctx, base)
}

// build puts the worktree in place, if it is not.
func (s *site) build(ctx context.Context) (prepared, error) {
	result := prepared{worktree: s.tree.Path, branch: s.tree.Branch, base: s.start}
	if s.task.Worktree != "" && s.marked(builtMark) && s.tree.Exists() {
		if s.task.Spawn.Kind == state.Write {
			s.tryToRefreshBase(ctx)
		}
		return result, nil
	}
	base, err := s.latestBase(ctx)
	if err = cmp.Or(err, s.clear()); err != nil {
		return result, err
	}
	commit := cmp.Or(s.task.Spawn.Commit, s.start, base)
	if commit != base {
		if err := s.tree.Obtain(ctx, commit); err != nil {
			return result, err
		}
	}
	s.start = commit
	switch {
	case s.task.Spawn.Kind != state.Write:
	case s.task.Branch != "":
		commit, result.lost = s.salvage(ctx)
	default:
		s.tree.Branch = "fleet/" + s.name
		if s.task.Spawn.Generation > 0 || !s.tree.Reserve(ctx, s.tree.Branch, commit) {
			s.tree.Branch += "-" + tasks.Short(s.id)
			s.tree.Reserve(ctx, s.tree.Branch, commit) // only an earlier attempt can have taken this name
		}
	}
	s.published = commit
	if commit != s.start {
		result.head = commit
	}
	result.branch, result.base = s.tree.Branch, s.start
	if err := s.tree.Create(ctx, commit, s.name); err != nil {
		return result, err
	}
	return result, cmp.Or(s.tree.SetBase(ctx, base), s.mark(builtMark))
}

// clear makes way for a worktree. It keeps what an agent may have left.
func (s *site) clear() error {
	var err error
	if _, statErr := os.Lstat(s.tree.Path); statErr == nil && s.marked(builtMark) && s.task.Worktree != "" {
		err = durable.Move(s.tree.Path, s.tree.Path+".lost-"+tasks.Short(protocol.NewID()))
	}
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(string(s.files), 0o700), durable.RemoveAll(s.files.Path(builtMark), s.files.Path(setUpMark), s.tree.Path))
}

// salvage finds the best commit to rebuild a lost worktree from.
func (s *site) salvage(ctx context.Context) (commit, lost string) {
	if commit = s.tree.Commit(ctx, s.tree.SpareRef()); commit != s.task.Head || commit == "" {
		commit = s.tree.Commit(ctx, "refs/heads/"+s.tree.Branch)
	}
	if commit != "" {
		return commit, s.render("task.lost.local", prompts.Values{"commit": tasks.Short(commit)})
	}
	_ = s.tree.Fetch(ctx, s.tree.Branch) // it may never have been pushed
	if commit = s.tree.Tracked(ctx, s.tree.Branch); commit != "" {
		return commit, s.render("task.lost.pushed", prompts.Values{"commit": tasks.Short(commit)})
	}
	return s.start, s.render("task.lost.base", nil)
}

// buildOrMakeDir builds the worktree, or an empty directory for a task with no repository.
func (s *site) buildOrMakeDir(ctx context.Context) (prepared, error) {
	if s.repo.Path == "" {
		return prepared{worktree: s.tree.Path}, os.MkdirAll(s.tree.Path, 0o700)
	}
	return s.build(ctx)
}
