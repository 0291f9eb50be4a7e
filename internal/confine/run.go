package confine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/proctree"
)

// Run runs a command from [exec.Command] to its end, or until ctx ends. Either
// way, nothing that it started is left. A nil policy runs it unconfined.
func (p *Policy) Run(ctx context.Context, cmd *exec.Cmd, mark string) error {
	tree, err := p.Start(cmd, mark)
	if err != nil {
		return err
	}
	select {
	case <-tree.Done():
		return tree.Wait()
	case <-ctx.Done():
		return errors.Join(context.Cause(ctx), tree.End())
	}
}

// Start is [Policy.Run] without the wait. It rewrites cmd. The mark is that of
// [proctree.Start].
func (p *Policy) Start(cmd *exec.Cmd, mark string) (*proctree.Tree, error) {
	if p == nil {
		return proctree.Start(cmd, mark, proctree.Options{})
	}
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	if !filepath.IsAbs(p.Home) || !filepath.IsAbs(p.Dir) || !filepath.IsAbs(p.Temp) {
		return nil, errors.New("a confinement policy needs its home, worktree and temporary directory")
	}
	cache := cmp.Or(p.Cache, filepath.Join(p.Temp, "cache"))
	if err := errors.Join(os.MkdirAll(p.Temp, 0o700), os.MkdirAll(cache, 0o700)); err != nil {
		return nil, err
	}
	cmd.Dir = cmp.Or(cmd.Dir, p.Dir)
	user := ParseEnv(cmd.Environ())
	env := user.withoutCredentials(p.Keep)
	env["TMPDIR"] = p.Temp
	env.useCache(cache)
	maps.Copy(env, p.Set)
	rs := p.rules(user)
	rs.showProgram(cmd.Path, user)
	return start(cmd, mark, env, user, rs)
}
