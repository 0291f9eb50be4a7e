package yard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/train"
)

// Push fast-forwards the base to a commit, only if it is still at from.
func (y *Yard) Push(ctx context.Context, from, to string) error {
	// A lease alone would allow any commit.
	if _, err := y.git(ctx, "merge-base", "--is-ancestor", from, to); err != nil {
		return fmt.Errorf("%.12s does not fast-forward %s: %w", to, y.repo.Base, err)
	}
	err := y.move(ctx, y.baseRef(), from, to)
	if refusal, ok := errors.AsType[*train.Refusal](err); ok && y.repo.Remote == "" && strings.Contains(refusal.Reason, "currently checked out") {
		err = y.advanceCheckout(context.WithoutCancel(ctx), from, to)
	}
	if err == nil {
		_, err = y.git(context.WithoutCancel(ctx), "update-ref", y.seenRef(), to)
	}
	return err
}

func (y *Yard) push(ctx context.Context, args ...string) (string, error) {
	return y.remote(ctx, "", append([]string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"}, args...)...)
}

// move sets a ref of the remote that is at from, or absent if from is "".
func (y *Yard) move(ctx context.Context, ref, from, to string) error {
	output, err := y.push(ctx, "--force-with-lease="+ref+":"+from, "origin", to+":"+ref)
	_, verdict, rejected := strings.Cut(output, "\n!\t")
	failed, ok := errors.AsType[*git.Failure](err)
	if !ok || !rejected || strings.Contains(verdict, "[remote failure]") {
		return err
	}
	// Servers word a lost race in many ways.
	if at, err := y.remoteRef(ctx, ref); err != nil {
		return err
	} else if at != from {
		return train.ErrMoved
	}
	verdict, _, _ = strings.Cut(verdict, "\n")
	said, _, _ := strings.Cut(strings.ReplaceAll(failed.Stderr, "remote: ", ""), "error: failed to push")
	return &train.Refusal{
		Reason:    train.Brief("the remote refused the push: " + verdict[strings.LastIndexByte(verdict, '\t')+1:] + " " + said),
		Protected: strings.Contains(said, "GH006") || strings.Contains(said, "GH013"),
	}
}

func (y *Yard) remoteRef(ctx context.Context, ref string) (string, error) {
	listing, err := y.remote(ctx, "", "ls-remote", "origin", ref)
	for line := range strings.SplitSeq(listing, "\n") {
		if commit, name, _ := strings.Cut(line, "\t"); name == ref {
			return commit, err
		}
	}
	return "", err
}

const (
	updateTitle   = "Bring up to date with "
	trialBranches = "refs/heads/fleet-train/"
	publishedFile = "published" // marks a yard that has trial branches to delete
)

// Publish pushes a trial's commit to where the remote's own checks find it: the
// branch of its pull request, or else one of its own.
func (y *Yard) Publish(ctx context.Context, trial train.Trial) error {
	if trial.Branch != "" {
		return y.updateBranch(ctx, trial)
	} else if trial.Merging {
		return nil
	}
	if err := os.WriteFile(filepath.Join(y.dir, publishedFile), nil, 0o600); err != nil {
		return err
	}
	if err := y.move(ctx, trialBranches+trial.Commit, "", trial.Commit); err != nil {
		return err
	}
	const mostPublished = 128 // in a train that never comes to rest
	y.mu.Lock()
	y.published = append(y.published, ":"+trialBranches+trial.Commit)
	old := slices.Clone(y.published[:max(0, len(y.published)-mostPublished)])
	y.published = y.published[len(old):]
	y.mu.Unlock()
	if len(old) > 0 {
		_, _ = y.push(ctx, append([]string{"origin"}, old...)...) // Tidy tries again
	}
	return nil
}

// updateBranch replaces only the head that boarded, or a train's update of it.
func (y *Yard) updateBranch(ctx context.Context, trial train.Trial) error {
	ref := "refs/heads/" + trial.Branch
	at, err := y.remoteRef(ctx, ref)
	if err != nil || at == trial.Commit {
		return err
	}
	if at != trial.Head {
		known, _ := y.git(ctx, "log", "--ignore-missing", "--no-walk", "--format=%P %s", at, "--")
		if at == "" || !strings.HasPrefix(known, trial.Head+" ") || !strings.HasSuffix(known, " "+updateTitle+y.repo.Base) {
			return train.ErrMoved
		}
	}
	if err = y.move(ctx, ref, at, trial.Commit); errors.Is(err, train.ErrMoved) {
		return fmt.Errorf("%s moved as it was being brought up to date", trial.Branch) // perhaps by a trial just cancelled
	}
	return err
}

func (y *Yard) unpublish(ctx context.Context) error {
	mark := filepath.Join(y.dir, publishedFile)
	if !exists(mark) {
		return nil
	}
	listing, err := y.remote(ctx, "", "ls-remote", "origin", trialBranches+"*")
	args := []string{"origin"}
	for line := range strings.SplitSeq(listing, "\n") {
		if commit, name, _ := strings.Cut(line, "\t"); name == trialBranches+commit {
			args = append(args, ":"+name)
		}
	}
	if err == nil && len(args) > 1 {
		_, err = y.push(ctx, args...)
	}
	if err != nil {
		return err
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	y.published = nil
	return os.Remove(mark)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
