package yard

import (
	"context"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train"
)

// Difference replays the earlier patch where the new one stands, and compares
// the two. A clean rebase leaves nothing, a new commit leaves its own lines, and
// a conflict leaves its markers against what was made of them.
func (y *Yard) Difference(ctx context.Context, earlier *state.Inspection, patch train.Patch) (d train.Difference, err error) {
	tree, err := y.tree(ctx, patch.Commit)
	if err != nil {
		return d, err
	}
	before := patch.Onto
	if d.Whole = earlier == nil || !y.recall(ctx, *earlier); !d.Whole {
		var reviewed string
		if reviewed, d.Conflicts, err = y.replay(ctx, earlier.Patch, earlier.Onto, patch.Onto); err != nil {
			return d, err
		}
		if reviewed == tree && d.Conflicts == nil {
			return train.Difference{Same: true}, nil
		}
		// A conflict over a deletion or a binary file leaves no markers to show.
		if d.Whole = reviewed == tree; !d.Whole {
			if before, err = y.plainCommit(ctx, reviewed, "What was reviewed before", patch.Onto); err != nil {
				return d, err
			}
		}
	}
	if d.Commit, err = y.plainCommit(ctx, tree, "To review", before); err != nil {
		return d, err
	}
	d.Text, err = y.git(ctx, "diff", "--no-ext-diff", "--no-textconv", "--find-renames", "--stat=200", "--patch", before, d.Commit)
	return d, err
}

// recall reports whether an inspected patch is here, after making it again if
// another machine's train made it.
func (y *Yard) recall(ctx context.Context, inspection state.Inspection) bool {
	if _, err := y.git(ctx, "cat-file", "-e", inspection.Patch); err == nil {
		return true
	}
	patch, err := y.Squash(ctx, inspection.Head, inspection.Onto)
	return err == nil && patch.Commit == inspection.Patch
}

const lentRef = "refs/fleet/review/"

// Lend puts a commit in the user's repository, under no branch, for a
// reviewer's worktree to start from.
func (y *Yard) Lend(ctx context.Context, name, commit string) error {
	const offered = "refs/fleet/lent"
	if _, err := y.git(ctx, "update-ref", offered, commit); err != nil {
		return err
	}
	_, err := call{dir: y.repo.Path, env: local()}.run(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", y.gitDir(), "+"+offered+":"+lentRef+name)
	return err
}

// Reclaim undoes Lend in a user's checkout.
func Reclaim(ctx context.Context, checkout, name string) error {
	_, err := call{dir: checkout, env: configure()}.run(ctx, "update-ref", "-d", lentRef+name)
	return err
}
