package steward

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// runErrands starts what takes a while: the checks of orders, and what the person
// has confirmed. Each is safe to repeat after a crash.
func (d *desk) runErrands(ctx context.Context, b *lead.Board) {
	office, settings := b.Office, d.settings
	for _, order := range b.OpenOrders() {
		if round := order.Trial.Round; round > 0 && order.Tried == nil {
			d.errand(ctx, state.OrderPrefix+order.Name, fmt.Sprint("tried ", round), func() state.Payload {
				result := d.try(ctx, settings, office.Repo, order)
				result.Round = round
				return result
			})
		}
	}
	for _, proposed := range b.Proposals {
		if proposed.Consent != nil && !proposed.Ended() {
			d.errand(ctx, state.ProposalPrefix+proposed.ID, "enacted", func() state.Payload {
				if office.Refuses(proposed.ID, proposed.Term) {
					return state.Enactment{Failure: state.StaleLead}
				}
				return state.Enactment{Failure: errorText(ops.Enact(ctx, d.ledger.Fleet.Dir(), office, proposed))}
			})
		}
	}
}

// errand runs once, beside the desk, and records its result in a subject.
func (d *desk) errand(ctx context.Context, subject, key string, run func() state.Payload) {
	id := protocol.DerivedID(subject, key)
	if _, running := d.started.LoadOrStore(id, true); running {
		return
	}
	d.helpers.Go(func() {
		if result := run(); ctx.Err() == nil {
			if _, err := d.ledger.Write(ledger.Draft{Subject: subject, By: state.ByNode, Payload: result, ID: id}); err != nil {
				d.log.Warn("cannot record a result", "subject", subject, "error", err)
				d.started.Delete(id)
			}
		}
	})
}

// try runs an order's check on the base as it is now, confined like a worker.
func (d *desk) try(ctx context.Context, settings home.Settings, repoName string, order *state.Order) (result state.TrialResult) {
	ctx, cancel := context.WithTimeout(ctx, settings.Duration(home.GateTimeout))
	defer cancel()
	mark := protocol.DerivedID("trial", d.ledger.Fleet.Topic(), order.Name, fmt.Sprint(order.Trial.Round))
	dir, output := filepath.Join(d.home, "trials", mark), &proc.Tail{Size: 8 << 10}
	defer os.RemoveAll(dir)
	err := func() error {
		repo, err := repos.Find(d.home, repoName)
		if err = errors.Join(err, proctree.End(mark), os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
			return err
		}
		tree := git.Worktree{Origin: repo.Origin(), Path: filepath.Join(dir, "work"), Store: filepath.Join(dir, "store")}
		if err := tree.Fetch(ctx, repo.Base); err != nil {
			return err
		} else if result.Commit, err = tree.BaseCommit(ctx); err != nil {
			return err
		} else if err := tree.Create(ctx, result.Commit, state.Lead); err != nil {
			return err
		}
		var policy *confine.Policy
		if !repo.Unconfined {
			if policy, err = confine.New(settings); err != nil {
				return err
			}
			policy.Dir, policy.Temp, policy.Cache = tree.Path, filepath.Join(dir, "tmp"), filepath.Join(d.home, "cache", "trials", repo.Name)
			policy.Read, policy.Hide = append(policy.Read, tree.Store), append(policy.Hide, tree.ConfigFile(ctx), filepath.Dir(d.ledger.Fleet.Dir()))
		}
		for _, line := range []string{repo.Setup, order.Check} {
			cmd := proc.Command(line)
			cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = tree.Path, output, output, append(os.Environ(), conversation.SupervisedVariable+"=1")
			if err := policy.Run(ctx, cmd, mark); err != nil {
				return err
			}
		}
		return nil
	}()
	result.Passed, result.Log = err == nil, git.WithoutCredentialsIn(output.String()+errorText(err))
	return result
}
