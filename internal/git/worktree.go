package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// A Worktree is a task's own clone. Its objects are borrowed from a store, a
// bare clone whose objects are hard links into the user's repository. The agent
// can write only the clone, so it reaches neither.
//
// Once the agent has run, the clone's settings and hooks are its code. From then
// on git never runs in the clone: its refs and objects are read as data, under
// the store's settings.
type Worktree struct {
	Origin
	Path, Store string
	Branch      string // "" for a detached checkout
}

// Exists reports whether the clone and its store are in place.
func (w Worktree) Exists() bool {
	clone, err := os.Lstat(filepath.Join(w.Path, ".git"))
	_, storeErr := os.Stat(filepath.Join(w.Store, "HEAD"))
	return err == nil && storeErr == nil && clone.IsDir()
}

// Create makes the clone at a commit. Its path must not exist. author names the
// committer if the user's git names no one.
func (w Worktree) Create(ctx context.Context, commit, author string) error {
	identity := make(chan []string, 1)
	go func() { identity <- lines(w.ask(ctx, "config", "--get-regexp", `^user\.(name|email)$`)) }()
	// The refs must be files, to be read without git.
	fresh := command{dir: filepath.Dir(w.Path), env: append([]string{"GIT_DEFAULT_REF_FORMAT=files"}, noHooks...)}
	if err := os.RemoveAll(w.Store); err != nil {
		return err
	}
	if _, err := fresh.run(ctx, "clone", "--quiet", "--bare", "--template=", "--", w.Dir, w.Store); err != nil {
		return err
	}
	clone := []string{"clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin", "origin"}
	// A sandbox holds no signing key, and a pack that borrows must not be pruned in the background.
	settings := []string{"user.name " + author, "user.email " + author + "@fleet.invalid", "commit.gpgsign false", "tag.gpgsign false", "gc.auto 0"}
	for _, setting := range append(settings, <-identity...) {
		clone = append(clone, "--config", strings.Replace(setting, " ", "=", 1))
	}
	if _, err := fresh.run(ctx, append(clone, "--", w.Store, w.Path)...); err != nil {
		return err
	}
	checkout := []string{"checkout", "--quiet", "--no-recurse-submodules", "--detach", commit}
	if fresh.dir = w.Path; w.Branch != "" {
		checkout = append(checkout[:3], "-B", w.Branch, commit)
	}
	_, err := fresh.run(ctx, append([]string{"-c", "checkout.workers=0"}, checkout...)...) // one for each core
	return err
}

func (w Worktree) inStore(env ...string) command {
	return command{dir: w.Store, env: append(append(env, "GIT_DIR="+w.Store), noHooks...)}
}

// SetBase makes origin/BASE in the clone a commit of the user's repository.
func (w Worktree) SetBase(ctx context.Context, commit string) error {
	if _, err := w.inStore().run(ctx, "update-ref", "refs/heads/"+w.Base, commit); err != nil {
		if _, err := w.inStore().run(ctx, fetch(w.Dir, "+"+commit+":refs/heads/"+w.Base)...); err != nil {
			return err
		}
	}
	clone, err := w.openClone()
	if err != nil {
		return err
	}
	defer clone.Close()
	ref := filepath.FromSlash("refs/remotes/origin/" + w.Base)
	staged := "fleet-base-" + commit
	_ = clone.Remove(staged)
	file, err := clone.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(commit + "\n")
	return cmp.Or(errors.Join(err, file.Close()), clone.MkdirAll(filepath.Dir(ref), 0o777), clone.Rename(staged, ref))
}

func (w Worktree) openClone() (*os.Root, error) {
	tree, err := os.OpenRoot(w.Path)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	return tree.OpenRoot(".git")
}

// MoveTo checks out a commit that SetBase has been given. It runs git in the clone,
// so it is only for one that no agent can change.
func (w Worktree) MoveTo(ctx context.Context, commit string) error {
	_, err := command{dir: w.Path, env: noHooks}.run(ctx, "checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit)
	return err
}
