package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) trainCommand() *cobra.Command {
	var in ops.TrainInput
	request := func(name, short string, verb func(context.Context, ops.TrainRequest) ([]queue.Row, error)) *cobra.Command {
		var key string
		cmd := &cobra.Command{
			Use:     name + " BRANCH...",
			Short:   short,
			Example: "  fleet train " + name + " csv-export --repo shop",
			Args:    arguments(1, -1),
		}
		keyFlag(cmd, &key)
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			return show(a, view.Changes)(verb(cmd.Context(), ops.TrainRequest{Branches: args, Repo: in.Repo, Key: key}))
		}
		return cmd
	}
	log := &cobra.Command{
		Use:     "log [BRANCH]",
		Short:   "Show the output of a change's check, or of the checks that matter now",
		Example: "  fleet train log csv-export",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, view.TrainLog)(a.TrainLog(ops.TrainLogInput{Branch: strings.Join(args, ""), Repo: in.Repo}))
		},
	}
	cmd := parent(&cobra.Command{
		Use:     "train",
		Short:   "Show the merge train, which reviews, tests and lands branches",
		Example: "  fleet train\n  fleet train add csv-export",
	},
		a.trainInitCommand(&in.Repo),
		request("add", "Board branches, pushing their local commits", a.TrainAdd),
		request("hold", "Keep branches from landing", a.TrainHold),
		request("release", "Let held branches go on", a.TrainRelease),
		request("drop", "Take changes off the train; their branches stay", a.TrainDrop),
		log, a.trainWaitCommand(&in.Repo), a.trainMoveCommand(&in.Repo),
	)
	cmd.PersistentFlags().StringVar(&in.Repo, "repo", "", "the repository's `NAME`")
	cmd.Flags().BoolVar(&in.All, "all", false, "list every change that has ever boarded")
	return withDefault(cmd, func(*cobra.Command, []string) error {
		if in.All {
			return show(a, view.Changes)(a.Train(in))
		}
		return show(a, view.Train)(a.Train(in))
	})
}

func (a *app) trainInitCommand(repo *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Propose a .fleet/train.yml",
		Example: `  fleet train init --check "make test"`,
		Args:    arguments(0, 0),
	}
	check := cmd.Flags().String("check", "", "the shell `COMMAND` that a commit must pass (default: a guess)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return show(a, view.Proposal)(ops.TrainInit(cmd.Context(), *repo, *check))
	}
	return cmd
}

func (a *app) trainWaitCommand(repo *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "wait",
		Short:   "Wait until nothing is left to do; exits 1 if the train is blocked",
		Example: "  fleet train wait --timeout 30m",
		Args:    arguments(0, 0),
	}
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		rows, err := a.TrainWait(ctx, *repo)
		if rows == nil {
			return err
		}
		return cmp.Or(show(a, view.Train)(rows, nil), err)
	}
	return cmd
}

func (a *app) trainMoveCommand(repo *string) *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:     "move [MACHINE]",
		Short:   "Run a repository's train on another machine, or on this one",
		Example: "  fleet train move desktop --repo shop",
		Args:    arguments(0, 1),
	}
	keyFlag(cmd, &key)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return show(a, view.TrainHost)(a.TrainMove(*repo, strings.Join(args, ""), key))
	}
	return cmd
}
