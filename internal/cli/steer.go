package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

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
			return errors.New("--timeout needs --wait")
		}
		if in.Name, in.Text = args[0], strings.Join(args[1:], " "); in.Text == "-" {
			if in.Text, err = readText(a.stdin, "-", "a steer", tasks.MaxPrompt); err != nil {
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
		Use: "withdraw ID", Short: "Take back a steer that is still queued", Example: "  fleet steer withdraw 3f9c", Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID = args[0]
			return show(a, view.Steer)(a.Withdraw(cmd.Context(), in))
		},
	}
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) steersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "steers [NAME...]", Short: "List steers, with their receipts", Example: "  fleet steers refunds"}
	return listing(a, cmd, func(in ops.TasksInput) error { return show(a, view.Steers)(a.Steers(in)) })
}

func (a *app) needsCommand() *cobra.Command {
	var in ops.NeedsInput
	cmd := &cobra.Command{
		Use: "needs", Short: "List what waits for your answer, on every machine", Example: "  fleet needs", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error { return show(a, view.Needs)(a.Needs(in)) },
	}
	cmd.Flags().BoolVar(&in.All, "all", false, "include what waits for someone else")
	return cmd
}

func (a *app) answerCommand() *cobra.Command {
	var in ops.AnswerInput
	cmd := &cobra.Command{
		Use:   "answer ID TEXT...",
		Short: "Answer a question, a plan or a permission request",
		Example: `  fleet answer 3f9c allow
  fleet answer 3f9c deny use the staging database
  fleet answer 81d0 2`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID, in.Text = args[0], strings.Join(args[1:], " ")
			return show(a, view.Answered)(a.Answer(cmd.Context(), in))
		},
	}
	cmd.Flags().StringArrayVar(&in.Choices, "choice", nil, "for several questions at once, the `TEXT` that answers the next one")
	keyFlag(cmd, &in.Key)
	return cmd
}
