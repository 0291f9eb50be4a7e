package confine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/repos"
)

// New returns this machine's policy: its home, and the paths that its owner set.
func New(settings home.Settings) (*Policy, error) {
	dir, err := home.Dir()
	read, readErr := home.ParsePaths(settings.Get(home.ConfineRead))
	write, writeErr := home.ParsePaths(settings.Get(home.ConfineWrite))
	hide, hideErr := home.ParsePaths(settings.Get(home.ConfineHide))
	policy := &Policy{Home: dir, Read: read, Write: write, Hide: hide, Keep: settings.List(home.ConfineEnv)}
	added, reposErr := repos.List(dir)
	for _, repo := range added {
		policy.Checkouts = append(policy.Checkouts, repo.Path)
	}
	return policy, errors.Join(err, readErr, writeErr, hideErr, reposErr)
}

// For returns the policy for a repository's code: an agent, a set-up command or a
// check. It is nil if the repository is unconfined, and so is what is made from it.
func For(ctx context.Context, settings home.Settings, repo repos.Repo) (*Policy, error) {
	if repo.Unconfined {
		return nil, nil
	}
	if err := Available(); err != nil {
		return nil, fmt.Errorf("%w; or add the repository again with --unconfined", err)
	}
	policy, err := New(settings)
	return policy.HidingConfig(ctx, repo), err
}

// At returns the policy for one worktree. The cache may be "".
func (p *Policy) At(dir, temp, cache string) *Policy {
	return p.with(func(next *Policy) { next.Dir, next.Temp, next.Cache = dir, temp, cache })
}

// Reading returns the policy with more to see.
func (p *Policy) Reading(paths ...string) *Policy {
	return p.with(func(next *Policy) { next.Read = slices.Concat(p.Read, paths) })
}

// Hiding returns the policy with more to hide.
func (p *Policy) Hiding(paths ...string) *Policy {
	return p.with(func(next *Policy) { next.Hide = slices.Concat(p.Hide, paths) })
}

// HidingConfig hides the git settings of the user's checkout, which may hold a token.
func (p *Policy) HidingConfig(ctx context.Context, repo repos.Repo) *Policy {
	if p != nil && repo.Path != "" {
		if config := repo.Origin().ConfigFile(ctx); config != "" {
			return p.Hiding(config)
		}
	}
	return p
}

func (p *Policy) with(change func(*Policy)) *Policy {
	if p == nil {
		return nil
	}
	next := *p
	change(&next)
	return &next
}
