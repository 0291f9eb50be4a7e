package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Origin is a user's repository, as the source and the keeper of agents'
// work. Nothing here touches its files, its index or a branch that is checked out.
type Origin struct {
	Dir    string
	Remote string // "" if it has none
	Base   string
}

// FindOrigin describes the repository that holds dir. Its base is the one
// given, else the remote's default branch, else the branch that is checked out.
func FindOrigin(ctx context.Context, dir, base string) (Origin, error) {
	// An older one would ignore the setting that turns hooks off.
	if err := Require(ctx, "fleet", 31); err != nil {
		return Origin{}, err
	}
	top, err := run(ctx, dir, "rev-parse", "--show-toplevel")
	switch {
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return Origin{}, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	case err != nil && strings.Contains(err.Error(), "must be run in a work tree"):
		return Origin{}, fmt.Errorf("%s is a bare repository: add a clone of it", dir)
	case err != nil:
		return Origin{}, err
	}
	o := Origin{Dir: top, Base: base}
	if remotes := lines(o.ask(ctx, "remote")); len(remotes) > 0 {
		o.Remote = remotes[max(0, slices.Index(remotes, "origin"))]
	}
	if o.Base == "" {
		tracking := "refs/remotes/" + o.Remote + "/"
		o.Base = strings.TrimPrefix(o.ask(ctx, "symbolic-ref", tracking+"HEAD"), tracking)
		for _, usual := range []string{"main", "master"} {
			if o.Base == "" && o.Remote != "" && o.Commit(ctx, tracking+usual) != "" {
				o.Base = usual
			}
		}
		o.Base = cmp.Or(o.Base, o.ask(ctx, "branch", "--show-current"))
	}
	if o.Base == "" {
		return o, errors.New("no branch is checked out: name the one that work starts from with --base")
	}
	_, err = o.BaseCommit(ctx)
	return o, err
}

func (o Origin) run(ctx context.Context, args ...string) (string, error) {
	return command{dir: o.Dir, env: Configure()}.run(ctx, args...)
}

// ask is for a question that may have no answer.
func (o Origin) ask(ctx context.Context, args ...string) string {
	answer, _ := o.run(ctx, args...)
	return answer
}

// Commit returns the commit that a name stands for, or "".
func (o Origin) Commit(ctx context.Context, name string) string {
	commit, _ := o.resolve(ctx, name)
	return commit
}

func (o Origin) resolve(ctx context.Context, name string) (string, error) {
	return o.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}

// Tracked returns a branch's commit on the remote, as last fetched, or "".
func (o Origin) Tracked(ctx context.Context, branch string) string {
	if o.Remote == "" {
		return ""
	}
	return o.Commit(ctx, "refs/remotes/"+o.Remote+"/"+branch)
}

// BaseCommit returns the base as the remote last had it, else the local one.
func (o Origin) BaseCommit(ctx context.Context) (string, error) {
	names := []string{"refs/heads/" + o.Base}
	if o.Remote != "" {
		names = slices.Insert(names, 0, "refs/remotes/"+o.Remote+"/"+o.Base)
	}
	for _, name := range names {
		// A git that was cut short has not said that there is none.
		if commit, err := o.resolve(ctx, name); !SaidNo(err) {
			return commit, err
		}
	}
	return "", fmt.Errorf("%s has no commit on a branch %s: make one, or name another with `fleet repo add --base`", o.Dir, o.Base)
}

// Reserve makes a branch, and reports whether its name was free.
func (o Origin) Reserve(ctx context.Context, branch, commit string) bool {
	if o.Tracked(ctx, branch) != "" {
		return false
	}
	_, err := o.run(ctx, "update-ref", "refs/heads/"+branch, commit, "")
	return err == nil
}

// Unreserve deletes a branch that is still at the commit where it began.
func (o Origin) Unreserve(ctx context.Context, branch, commit string) {
	if o.Commit(ctx, "refs/heads/"+branch) == commit {
		o.ask(ctx, "branch", "-D", "--", branch) // git refuses if it is checked out
	}
}

// Holds reports whether a commit is on the remote, as last fetched, or in the base.
func (o Origin) Holds(ctx context.Context, commit string) bool {
	return o.ask(ctx, "for-each-ref", "--count=1", "--contains", commit, "refs/remotes", "refs/heads/"+o.Base) != ""
}

// ConfigFile returns the path of the repository's settings, which may hold a token.
func (o Origin) ConfigFile(ctx context.Context) string {
	return o.ask(ctx, "rev-parse", "--path-format=absolute", "--git-path", "config")
}
