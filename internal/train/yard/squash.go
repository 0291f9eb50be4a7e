package yard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// Squash makes one commit, on the base commit onto, of all that head adds.
func (y *Yard) Squash(ctx context.Context, head, onto string) (patch train.Patch, err error) {
	patch = train.Patch{Head: head, Onto: onto}
	flawed := func(cause state.Cause, format string, args ...any) train.Patch {
		patch.Flaw = &train.Flaw{Cause: cause, Reason: fmt.Sprintf(format, args...)}
		return patch
	}
	since, err := y.log(ctx, "--ignore-missing", "--grep=^"+train.Trailer, onto, "--not", head)
	landed := landedAmong(since)
	switch commit := landed[head]; {
	case err != nil:
		return patch, err
	case commit != "" && y.undone(ctx, commit, onto):
		return flawed(state.NothingToLand, "it landed as %.12s, and %s has since undone it; to land it again, commit it anew with `git commit --amend --no-edit`", commit, y.repo.Base), nil
	case commit != "":
		patch.Landed = commit
		return patch, nil
	case y.gone[head]:
		patch.Flaw = train.Removed(y.repo.Base)
		return patch, nil
	}
	if _, err := y.git(ctx, "cat-file", "-e", head); git.SaidNo(err) {
		return flawed(state.Missing, "the branch on the remote does not hold %.12s: push it, and add it again", head), nil
	}
	own, err := y.log(ctx, head, "--not", onto)
	if err != nil {
		return patch, err
	}
	// A branch may go on from commits that have landed, squashed.
	var absorbed []string
	for _, commit := range own {
		if landed[commit.id] != "" {
			absorbed = append(absorbed, commit.id)
		}
	}
	if len(absorbed) > 0 {
		if own, err = y.log(ctx, append([]string{head, "--not", onto}, absorbed...)...); err != nil {
			return patch, err
		}
	}
	if i := slices.IndexFunc(own, func(c commit) bool { return y.removed[c.id] || y.gone[c.id] }); i >= 0 {
		return flawed(state.Unfit, "it holds %.12s, which was removed from %s: leave that out with `git rebase --onto %[3]s %.12[1]s`, or bring it back on purpose with `git rebase --force-rebase %[3]s`",
			own[i].id, y.repo.Base, y.repo.Upstream()), nil
	}
	tree, conflicts, err := y.merge(ctx, onto, append(absorbed, onto), head)
	switch {
	case err != nil && strings.Contains(err.Error(), "unrelated histories"):
		return flawed(state.Unfit, "it shares no history with %s", y.repo.Base), nil
	case err != nil:
		return patch, err
	case conflicts != nil:
		return flawed(state.Conflict, "it conflicts with %s in %s", y.repo.Base, strings.Join(conflicts[:min(len(conflicts), 50)], ", ")), nil
	case tree == y.trees[onto] || len(own) == 0:
		return flawed(state.NothingToLand, "it changes nothing in %s", y.repo.Base), nil
	}
	for _, commit := range own {
		patch.Commits = append(patch.Commits, commit.id)
	}
	describe(&patch, own)
	if patch.EditsSettings, patch.Flaw, err = y.judgeSettings(ctx, onto, tree); err != nil || patch.Flaw != nil {
		return patch, err
	}
	patch.Commit, err = y.plainCommit(ctx, tree, "Patch of "+head, onto)
	return patch, err
}

// undone reports whether a commit that landed would apply afresh, as after a revert.
func (y *Yard) undone(ctx context.Context, commit, base string) bool {
	tree, conflicts, err := y.merge(ctx, base, []string{commit + "^"}, commit)
	return err == nil && conflicts == nil && tree != y.trees[base]
}

// judgeSettings keeps out settings under which nothing could land, not even their repair.
func (y *Yard) judgeSettings(ctx context.Context, onto, tree string) (edits bool, flaw *train.Flaw, err error) {
	if _, err := y.git(ctx, "diff-tree", "--quiet", "-r", onto, tree, "--", settings.Path); !git.SaidNo(err) {
		return false, nil, err
	}
	file, err := y.settingsAt(ctx, tree)
	if _, unfit := settings.Parse(file); err == nil && unfit != nil {
		flaw = &train.Flaw{Cause: state.Unfit, Reason: fmt.Sprintf("it would stop the train: %s: %v", settings.Path, unfit)}
	}
	return true, flaw, err
}

// merge adds to the files of a commit what theirs holds beyond some ancestors.
// A stand-in with those for parents fixes the merge base, which git 2.38 cannot
// be told. With conflicts, the tree has markers.
func (y *Yard) merge(ctx context.Context, ours string, ancestors []string, theirs string) (tree string, conflicts []string, err error) {
	if tree, err = y.tree(ctx, ours); err == nil && !slices.Equal(ancestors, []string{ours}) {
		ours, err = y.plainCommit(ctx, tree, "Stand-in", ancestors...)
	}
	if err != nil {
		return "", nil, err
	}
	output, err := y.git(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	fields := strings.Split(strings.TrimRight(output, "\x00"), "\x00")
	if git.SaidNo(err) && fields[0] != "" {
		if len(fields) == 1 { // git lists no file for such a conflict
			fields = append(fields, "a renamed directory")
		}
		return fields[0], fields[1:], nil
	}
	return fields[0], nil, err
}

// replay is a cherry-pick with no checkout.
func (y *Yard) replay(ctx context.Context, patch, from, onto string) (tree string, conflicts []string, err error) {
	if from == onto {
		tree, err = y.tree(ctx, patch)
		return tree, nil, err
	}
	return y.merge(ctx, onto, []string{from}, patch)
}

// Couple replays a patch on a commit. See [train.Repo].
func (y *Yard) Couple(ctx context.Context, patch train.Patch, parent string, merge bool) (string, error) {
	tree, conflicts, err := y.replay(ctx, patch.Commit, patch.Onto, parent)
	if err != nil || conflicts != nil || tree == y.trees[parent] {
		return "", err
	}
	if merge {
		return y.commitTree(ctx, tree, patch.Author, updateTitle+y.repo.Base, patch.Head, parent)
	}
	return y.commitTree(ctx, tree, patch.Author, patch.Title+"\n\n"+patch.Message(), parent)
}
