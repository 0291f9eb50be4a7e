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
	if err := cmp.Or(os.RemoveAll(w.Store), w.complete(ctx, "--max-count=2", commit)); err != nil {
		return err
	}
	// The refs must be files, to be read without git. A sandbox cannot see the
	// repositories from which the user's may borrow objects.
	fresh := command{dir: filepath.Dir(w.Path), env: append(ConfigureLocal("clone.rejectShallow", "false"), "GIT_DEFAULT_REF_FORMAT=files")}
	if _, err := fresh.run(ctx, "clone", "--quiet", "--bare", "--dissociate", "--template=", "--", w.Dir, w.Store); err != nil {
		return err
	}
	// Of a shallow repository, git copies what the branches hold, and shares nothing.
	if _, err := os.Stat(filepath.Join(w.Store, "shallow")); err == nil {
		if err := w.storeAsBase(ctx, commit); err != nil {
			return err
		}
	}
	clone := []string{"clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin", "origin"}
	// A sandbox holds no signing key, a pack that borrows must not be pruned in the
	// background, and the index is read as one file.
	settings := []string{"user.name " + author, "user.email " + author + "@fleet.invalid", "commit.gpgsign false", "tag.gpgsign false", "gc.auto 0", "core.splitIndex false"}
	for _, setting := range append(settings, <-identity...) {
		clone = append(clone, "--config", strings.Replace(setting, " ", "=", 1))
	}
	if _, err := fresh.run(ctx, append(clone, "--", w.Store, w.Path)...); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(w.Path, ".git", "objects", "info", "alternates"), []byte(filepath.Join(w.Store, "objects")+"\n"), 0o666); err != nil {
		return err
	}
	if w.Branch == "" {
		return w.checkOut(ctx, "--detach", commit)
	}
	return w.checkOut(ctx, "-B", w.Branch, commit)
}

// checkOut uses every core. It takes large files from the user's repository, and
// leaves a pointer for each that is not there.
func (w Worktree) checkOut(ctx context.Context, args ...string) error {
	env := Configure("checkout.workers", "0", "core.fsmonitor", "false",
		"lfs.storage", w.largeFiles(ctx), "lfs.url", "file:///"+strings.TrimPrefix(filepath.ToSlash(w.Store), "/"), "lfs.skipDownloadErrors", "true")
	_, err := command{dir: w.Path, env: env}.run(ctx, append([]string{"checkout", "--quiet", "--no-recurse-submodules"}, args...)...)
	return err
}

func (w Worktree) inStore(env ...string) command {
	return command{dir: w.Store, env: append(append(env, "GIT_DIR="+w.Store), ConfigureLocal()...)}
}

// storeAsBase puts a commit of the user's repository in the store.
func (w Worktree) storeAsBase(ctx context.Context, commit string) error {
	store, base := w.inStore(), "refs/heads/"+w.Base
	if _, err := store.run(ctx, "update-ref", base, commit); err == nil {
		return nil
	}
	revisions := []string{"--max-count=2", commit}
	if had, err := store.run(ctx, "rev-parse", "--verify", base); err == nil {
		revisions = []string{commit, "--not", had}
	}
	if err := w.complete(ctx, revisions...); err != nil {
		return err
	}
	_, err := store.run(ctx, fetch("--update-shallow", "--", w.Dir, "+"+commit+":"+base)...)
	return err
}

// borrowing runs git in the store, with the clone's objects too.
func (w Worktree) borrowing() command {
	return w.inStore(`GIT_ALTERNATE_OBJECT_DIRECTORIES="` + filepath.ToSlash(filepath.Join(w.Path, ".git", "objects")) + `"`)
}

// SetBase makes origin/BASE in the clone a commit of the user's repository.
func (w Worktree) SetBase(ctx context.Context, commit string) error {
	if err := w.storeAsBase(ctx, commit); err != nil {
		return err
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

// MoveTo checks out a commit that SetBase has been given. It runs git in the clone,
// so it is only for one that no agent can change.
func (w Worktree) MoveTo(ctx context.Context, commit string) error {
	return w.checkOut(ctx, "--force", "--detach", commit)
}
