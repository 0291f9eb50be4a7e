package steward

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A trial runs an order's check on the base as it is now, confined like a worker.
type trial struct {
	repo      repos.Repo
	mark, dir string
	tree      git.Worktree
	commit    string
	output    proc.Tail
}

func (a *attendant) try(ctx context.Context, settings home.Settings, repoName string, order *state.Order) state.TrialResult {
	ctx, cancel := context.WithTimeout(ctx, settings.Duration(home.GateTimeout))
	defer cancel()
	mark := protocol.DerivedID("trial", a.ledger.Fleet.Topic(), order.Name, strconv.Itoa(order.Trial.Round))
	t := &trial{mark: mark, dir: filepath.Join(a.home, "trials", mark), output: proc.Tail{Size: 8 << 10}}
	defer func() { _ = durable.RemoveAll(t.dir) }() // it is only a copy
	err := t.checkOut(ctx, a.home, repoName)
	if err == nil {
		err = a.runCheck(ctx, t, settings, order.Check)
	}
	log := git.WithoutCredentialsIn(t.output.String() + errorText(err))
	return state.TrialResult{Round: order.Trial.Round, Commit: t.commit, Passed: err == nil, Log: log}
}

// checkOut first clears away what a crash has left of the same trial.
func (t *trial) checkOut(ctx context.Context, homeDir, repoName string) (err error) {
	t.repo, err = repos.Find(homeDir, repoName)
	if err = errors.Join(err, proctree.End(t.mark), durable.RemoveAll(t.dir), os.MkdirAll(t.dir, 0o700)); err != nil {
		return err
	}
	t.tree = git.Worktree{Origin: t.repo.Origin(), Path: filepath.Join(t.dir, "work"), Store: filepath.Join(t.dir, "store")}
	if err := t.tree.Fetch(ctx, t.repo.Base); err != nil {
		return err
	}
	if t.commit, err = t.tree.BaseCommit(ctx); err != nil {
		return err
	}
	return t.tree.Create(ctx, t.commit, state.Lead)
}

func (a *attendant) runCheck(ctx context.Context, t *trial, settings home.Settings, check string) error {
	policy, err := confine.For(ctx, settings, t.repo)
	if err != nil {
		return err
	}
	policy = policy.At(t.tree.Path, filepath.Join(t.dir, "tmp"), filepath.Join(a.home, "cache", "trials", t.repo.Name)).
		Reading(t.tree.Store).Hiding(filepath.Dir(a.ledger.Fleet.Dir()))
	for _, line := range []string{t.repo.Setup, check} {
		cmd := proc.Command(line)
		cmd.Dir, cmd.Stdout, cmd.Stderr = t.tree.Path, &t.output, &t.output
		cmd.Env = append(os.Environ(), conversation.SupervisedVariable+"=1")
		if err := policy.Run(ctx, cmd, t.mark); err != nil {
			return err
		}
	}
	return nil
}
