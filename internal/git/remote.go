package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// remoteTimeout bounds a talk with a remote, which may never answer.
const remoteTimeout = time.Minute

// Fetch brings a branch up to date from the remote, if there is one.
func (o Origin) Fetch(ctx context.Context, branch string) error {
	return o.fetchRemote(ctx, "+refs/heads/"+branch+":refs/remotes/"+o.Remote+"/"+branch)
}

// Obtain makes sure that the repository has a commit.
func (o Origin) Obtain(ctx context.Context, commit string) error {
	if o.Commit(ctx, commit) != "" {
		return nil
	}
	if err := o.fetchRemote(ctx, commit); o.Commit(ctx, commit) == "" {
		return errors.Join(fmt.Errorf("the commit %s is neither in %s nor on its remote", commit, o.Dir), err)
	}
	return nil
}

func (o Origin) fetchRemote(ctx context.Context, what string) error {
	if o.Remote == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	_, err := o.run(ctx, fetch("--", o.Remote, what)...)
	return err
}

// fetch returns the arguments of a fetch that does nothing else.
func fetch(more ...string) []string {
	return append([]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-prune-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"}, more...)
}

// Push puts a commit on a branch of the remote.
func (o Origin) Push(ctx context.Context, commit, branch string, force bool) error {
	ctx, cancel := context.WithTimeout(ctx, 5*remoteTimeout)
	defer cancel()
	if err := o.pushLargeFiles(ctx, commit); err != nil {
		return err
	}
	refspec := commit + ":refs/heads/" + branch
	if force {
		refspec = "+" + refspec
	}
	_, err := o.run(ctx, "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", o.Remote, refspec)
	return err
}

// complete fetches what a partial clone lacks of some commits' files. A worktree
// has no remote to ask, and git would check it out without them.
func (o Origin) complete(ctx context.Context, revisions ...string) error {
	promisor, _, _ := strings.Cut(o.ask(ctx, "config", "--get-regexp", `^remote\..*\.promisor$`, "true"), ".promisor ")
	if promisor == "" {
		return nil
	}
	objects, err := o.run(ctx, append([]string{"rev-list", "--objects", "--no-object-names", "--missing=print", "--ignore-missing"}, revisions...)...)
	var missing strings.Builder
	for line := range strings.Lines(objects) {
		if id, ok := strings.CutPrefix(line, "?"); ok {
			missing.WriteString(id)
		}
	}
	if err != nil || missing.Len() == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*remoteTimeout)
	defer cancel()
	// To name the commits that are here would be to claim their files too.
	asking := command{o.Dir, Configure("fetch.negotiationAlgorithm", "noop"), missing.String()}
	_, err = asking.run(ctx, fetch("--no-filter", "--stdin", "--", strings.TrimPrefix(promisor, "remote."))...)
	return err
}
