package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrNoRepository means that a directory is in no checkout.
var ErrNoRepository = errors.New("not in a git repository")

// A Checkout is what someone else needs to know to take over a working tree.
type Checkout struct {
	Dir, Remote, Branch, Commit    string
	Uncommitted, Unpushed, Stashes []string
}

// Describe looks at the checkout that holds dir, and changes nothing.
func Describe(ctx context.Context, dir string) (Checkout, error) {
	top, err := run(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return Checkout{}, ErrNoRepository
	} else if err != nil {
		return Checkout{}, err
	}
	status, err := run(ctx, top, "-c", "core.quotePath=false", "-c", "core.fsmonitor=false", "status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return Checkout{}, err
	}
	// A new or detached checkout has no answer to some of these.
	ask := func(args ...string) string {
		answer, _ := run(ctx, top, args...)
		return answer
	}
	checkout := Checkout{
		Dir:         top,
		Branch:      ask("branch", "--show-current"),
		Commit:      ask("rev-parse", "--verify", "HEAD"),
		Uncommitted: lines(status),
		Unpushed:    lines(ask("log", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s", "--max-count=1000", "HEAD", "--not", "--remotes")),
		Stashes:     lines(ask("stash", "list", "--no-show-signature", "--encoding=UTF-8")),
	}
	remotes := lines(ask("remote"))
	for _, remote := range append([]string{ask("config", "branch."+checkout.Branch+".remote"), "origin"}, remotes...) {
		if slices.Contains(remotes, remote) {
			checkout.Remote = WithoutCredentials(ask("remote", "get-url", "--", remote))
			break
		}
	}
	return checkout, nil
}
