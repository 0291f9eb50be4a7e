package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
)

// Work is what a worktree holds.
type Work struct {
	Head        string
	HasCommits  bool     // beyond the base
	Uncommitted []string // paths
	// Aside names the stash and the other branches that have commits of their own.
	Aside []string
}

// Inspect copies the branch's new commits into the store, and says what else
// the worktree holds. start is the commit where the branch began.
func (w Worktree) Inspect(ctx context.Context, start string) (work Work, err error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute) // an object may be a named pipe
	defer cancel()
	clone, err := w.openClone()
	if err != nil {
		return work, err
	}
	defer clone.Close()
	refs := readRefs(clone)
	if work.Head = refs["refs/heads/"+w.Branch]; work.Head == "" {
		return work, fmt.Errorf("the branch %s is gone from the worktree", w.Branch)
	}
	if _, err := clone.Stat("objects"); err != nil { // or git would follow it out of the clone
		return work, err
	}
	borrowing := w.borrowing()
	own := func(commit string, beyond ...string) (bool, error) {
		if commit == start {
			return false, nil
		}
		found, err := borrowing.run(ctx, append([]string{"rev-list", "--max-count=1", commit, "--not", start, "refs/heads/" + w.Base}, beyond...)...)
		return found != "", err
	}
	if work.HasCommits, err = own(work.Head); err != nil {
		return work, err
	}
	if work.HasCommits {
		packing := borrowing
		packing.input = work.Head + "\n^" + start + "\n^refs/heads/" + w.Base + "\n"
		if _, err := packing.run(ctx, "pack-objects", "--quiet", "--revs", filepath.Join(w.Store, "objects", "pack", "pack")); err != nil {
			return work, err
		}
	}
	if _, err := w.inStore().run(ctx, "update-ref", "--no-deref", "HEAD", work.Head); err != nil {
		return work, err
	}
	for name, commit := range refs {
		if commit == work.Head {
			continue
		}
		if has, err := own(commit, work.Head, "--branches"); has || err != nil {
			work.Aside = append(work.Aside, strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "heads/"))
		}
	}
	slices.Sort(work.Aside)
	work.Uncommitted, err = w.uncommitted(ctx, clone, borrowing)
	return work, err
}

// uncommitted uses a copy of the clone's index, which spares it reading every file.
func (w Worktree) uncommitted(ctx context.Context, clone *os.Root, git command) (paths []string, err error) {
	const largestIndex = 1 << 30
	index := filepath.Join(w.Store, "index")
	data, info, err := durable.ReadIn(clone, "index", largestIndex)
	if err == nil {
		err = errors.Join(os.WriteFile(index, data, 0o600), os.Chtimes(index, info.ModTime(), info.ModTime()))
	}
	if err != nil {
		return nil, fmt.Errorf("the worktree's index: %w", err)
	}
	git.dir, git.env = w.Path, append(slices.Clip(git.env), "GIT_WORK_TREE="+w.Path)
	status, err := git.run(ctx, "-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=all")
	for line := range strings.SplitSeq(status, "\x00") {
		if len(line) > 3 {
			paths = append(paths, line[3:])
		}
	}
	return paths, err
}

// SpareRef is where Publish puts the head when it cannot move the branch.
func (w Worktree) SpareRef() string { return "refs/latest/" + w.Branch }

// Publish brings the head that Inspect found into the user's repository, and
// reports whether it moved the branch there. It leaves one that is checked out,
// and overwrites only last, the commit that it was left at, so nothing that the
// user added is lost.
func (w Worktree) Publish(ctx context.Context, head, last string) (moved bool, err error) {
	if err := w.keepLargeFiles(ctx); err != nil {
		return false, err
	}
	bring := func(refspec string) error {
		_, err := command{dir: w.Dir, env: ConfigureLocal("fetch.fsckObjects", "true")}.run(ctx, fetch("--", w.Store, refspec)...)
		return err
	}
	refspec := "HEAD:refs/heads/" + w.Branch
	switch w.Commit(ctx, "refs/heads/"+w.Branch) {
	case head:
		return true, nil
	case last:
		refspec = "+" + refspec
	}
	if bring(refspec) == nil {
		return true, nil
	}
	return false, bring("+HEAD:" + w.SpareRef())
}
