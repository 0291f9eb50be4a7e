package yard

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/train"
)

// advanceCheckout lands on a base that has no remote and is checked out. Moving
// the branch alone would leave the landed change staged in reverse, for the
// user's next commit to undo. So its files move with it, as in a fast-forward,
// and only where that touches nothing that the user has changed or is doing.
func (y *Yard) advanceCheckout(ctx context.Context, from, to string) error {
	waitFor := func(format string, args ...any) error {
		return &train.Refusal{Reason: train.Brief(y.repo.Base + " is checked out, and " + fmt.Sprintf(format, args...))}
	}
	dir, err := y.checkout(ctx, "for-each-ref", "--format=%(worktreepath)", y.baseRef())
	if err != nil {
		return err
	} else if dir == "" {
		return waitFor("is being rebased or bisected: finish that")
	}
	there := call{dir: dir, env: configure("submodule.recurse", "false")}
	for _, underWay := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"} {
		if _, err := there.run(ctx, "rev-parse", "--verify", "--quiet", underWay); err == nil {
			return waitFor("a merge, cherry-pick or revert is under way: finish that")
		}
	}
	if file, err := y.inTheWay(ctx, there, from, to); err != nil {
		return err
	} else if file != "" {
		return waitFor("landing would overwrite your %s: move it away", file)
	}
	if err := y.Lend(ctx, "landing", to); err != nil {
		return err
	}
	defer func() { _ = Reclaim(ctx, dir, "landing") }()
	_, _ = there.run(ctx, "update-index", "-q", "--refresh") // read-tree reports what matters
	if at, err := there.run(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"); err != nil {
		return err
	} else if at != from+"\n"+y.baseRef() {
		return train.ErrMoved
	}
	_, err = there.run(ctx, "read-tree", "-m", "-u", from, to)
	if failed, ok := errors.AsType[*git.Failure](err); ok {
		return waitFor("landing would touch your uncommitted work; commit it, or switch branch (%s)", failed.Stderr)
	}
	if _, err = there.run(ctx, "update-ref", "-m", "fleet train", y.baseRef(), to, from); err != nil {
		_, undo := there.run(ctx, "read-tree", "-m", "-u", to, from)
		return errors.Join(err, undo)
	}
	return nil
}

// inTheWay returns an ignored file that a landing would replace. Git would not ask.
func (y *Yard) inTheWay(ctx context.Context, there call, from, to string) (string, error) {
	added, err := y.git(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", from, to)
	if err != nil {
		return "", err
	}
	for file := range strings.SplitSeq(strings.TrimSuffix(added, "\x00"), "\x00") {
		// What is in the way is the file itself, or a file where it needs a folder.
		path := filepath.FromSlash(file)
		for path != "." && !exists(filepath.Join(there.dir, path)) {
			path = filepath.Dir(path)
		}
		if path == "" || path != filepath.FromSlash(file) && exists(filepath.Join(there.dir, path)+string(filepath.Separator)+".") {
			continue
		}
		if ignored, err := there.run(ctx, "--literal-pathspecs", "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "--", path); err != nil || ignored != "" {
			return path, err
		}
	}
	return "", nil
}
