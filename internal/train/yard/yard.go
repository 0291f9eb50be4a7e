// Package yard is where a merge train does its work with git: a bare repository
// in the home, and a few worktrees for checks. Changes are squashed and stacked
// with no checkout, and nothing of the user's checkout is used but its way to
// reach the remote.
package yard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/protocol"
)

// The yard's refs.
const (
	tipRef   = "refs/fleet/tip" // the base, as just fetched
	headsRef = "refs/fleet/heads/"
)

// seenRef is the base as the train last knew it, and formerRefs starts the tips
// that it was rewound from. Choosing another base is no rewind.
func (y *Yard) seenRef() string { return "refs/fleet/seen/" + protocol.DerivedID(y.repo.Base) }
func (y *Yard) formerRefs() string {
	return "refs/fleet/former/" + protocol.DerivedID(y.repo.Base) + "/"
}

// A Yard belongs to one train. Check and Publish are safe for concurrent use,
// with each other and with the rest.
type Yard struct {
	repo repos.Repo
	dir  string

	committer []string          // as environment variables
	trees     map[string]string // by commit
	// removed holds the commits that were once in the base, and gone the heads of
	// changes that were. Either may since be back.
	removed, gone map[string]bool

	mu        sync.Mutex
	busy      map[int]bool // slots
	published []string     // commits, oldest first
}

// Open makes a yard in dir, or takes up the one that is there.
func Open(ctx context.Context, dir string, repo repos.Repo) (*Yard, error) {
	y := &Yard{repo: repo, dir: dir, trees: map[string]string{}, busy: map[int]bool{}}
	if err := git.Require(ctx, "the train", 38); err != nil {
		return nil, fmt.Errorf("%w, or use `fleet train move`", err)
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(dir, queue.LogsDir), 0o700), y.endLeftovers()); err != nil {
		return nil, err
	}
	if y.Gone() {
		if err := y.create(ctx); err != nil {
			return nil, err
		}
	}
	name, _ := y.checkout(ctx, "config", "user.name")
	email, _ := y.checkout(ctx, "config", "user.email")
	y.committer = []string{
		"GIT_COMMITTER_NAME=" + cmp.Or(os.Getenv("GIT_COMMITTER_NAME"), name, "fleet"),
		"GIT_COMMITTER_EMAIL=" + cmp.Or(os.Getenv("GIT_COMMITTER_EMAIL"), email, nobody),
	}
	return y, y.removeLocks()
}

func (y *Yard) gitDir() string { return filepath.Join(y.dir, "git") }

// Gone reports whether someone has deleted the yard, which is then to be opened again.
func (y *Yard) Gone() bool { return !exists(filepath.Join(y.gitDir(), "HEAD")) }

func (y *Yard) create(ctx context.Context) error {
	format, err := y.checkout(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	fresh := y.gitDir() + ".new"
	if err := durable.RemoveAll(fresh, y.gitDir(), filepath.Join(y.dir, slotsDir)); err != nil {
		return err
	}
	if _, err := (call{env: sealed()}).run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format, fresh); err != nil {
		return err
	}
	// What the checkout holds need not cross the network. The first look gets the rest.
	_, _ = call{dir: fresh, env: sealed()}.run(ctx, "fetch", "--quiet", "--no-tags", y.repo.Path, y.trackingRef()+":"+tipRef)
	return durable.Move(fresh, y.gitDir())
}

// trackingRef is what the user's checkout calls the base.
func (y *Yard) trackingRef() string {
	if y.repo.Remote == "" {
		return y.baseRef()
	}
	return "refs/remotes/" + y.repo.Remote + "/" + y.repo.Base
}

func (y *Yard) baseRef() string { return "refs/heads/" + y.repo.Base }

// removeLocks clears what a git that was killed left behind.
func (y *Yard) removeLocks() error {
	return filepath.WalkDir(y.gitDir(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == "objects" {
			return fs.SkipDir
		} else if err == nil && strings.HasSuffix(path, ".lock") {
			return os.Remove(path)
		}
		return err
	})
}

// Tidy frees what only open changes needed. Call it when there are none.
func (y *Yard) Tidy(ctx context.Context) error {
	const keepLogs = 7 * 24 * time.Hour
	clear(y.trees)
	durable.Expire(y.dir, queue.LogsDir, keepLogs)
	deletions, err := y.git(ctx, "for-each-ref", "--format=delete %(refname)", headsRef)
	if err == nil && deletions != "" {
		_, err = y.with(deletions+"\n").run(ctx, "update-ref", "--stdin")
	}
	if err == nil {
		_, err = y.git(ctx, "-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
	}
	return errors.Join(err, y.unpublish(ctx))
}
