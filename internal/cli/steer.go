package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) steerCommand() *cobra.Command {
	var in ops.SteerInput
	cmd := &cobra.Command{
		Use:   "steer NAME TEXT...",
		Short: "Redirect a supervised agent; it reads this as soon as its current tool returns",
		Example: `  fleet steer refunds "Use the existing Money type" --wait
  fleet steer refunds --now - < correction.md`,
		Args:              arguments(2, -1),
		ValidArgsFunction: complete(a.completeTasks),
	}
	cmd.Flags().BoolVar(&in.Now, "now", false, "kill its running tool first")
	wait := cmd.Flags().Bool("wait", false, "print each receipt, and exit 0 only if the agent acknowledges")
	keyFlag(cmd, &in.Key)
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if timeout.given && !*wait {
			return errTimeoutNeedsWait
		}
		in.Name, in.Text = args[0], strings.Join(args[1:], " ")
		if in.Text == "-" {
			if in.Text, err = input.Text(a.stdin, "-", "a steer", tasks.MaxPrompt); err != nil {
				return err
			}
		}
		steer, err := a.Steer(in)
		if err != nil || !*wait {
			return show(a, view.Steer)(steer, err)
		}
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		err = a.FollowSteer(ctx, steer, func(receipt ops.Steer) error {
			steer = receipt
			return show(a, view.Steer)(receipt, nil)
		})
		if err == nil && steer.State != state.Acknowledged {
			return exitFailure
		}
		return err
	}
	cmd.AddCommand(a.withdrawCommand())
	return cmd
}

func (a *app) withdrawCommand() *cobra.Command {
	var in ops.KeyedRef
	cmd := &cobra.Command{
		Use:     "withdraw ID",
		Short:   "Take back a steer that is still queued",
		Example: "  fleet steer withdraw 3f9c",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID = args[0]
			return show(a, view.Steer)(a.Withdraw(cmd.Context(), in))
		},
	}
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) steersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "steers [NAME...]",
		Short:   "List steers, with their receipts",
		Example: "  fleet steers refunds",
	}
	return listing(a, cmd, func(in ops.TasksInput) error { return show(a, view.Steers)(a.Steers(in)) })
}
