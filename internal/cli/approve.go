package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) approveCommand() *cobra.Command {
	var in ops.ApproveInput
	cmd := &cobra.Command{
		Use:     "approve [ID]",
		Short:   "Sign a command that the lead asks to run; with no id, list them",
		Args:    arguments(0, 1),
		Example: "  fleet approve 3f9c --wait",
	}
	var goodFor span
	cmd.Flags().Var(&goodFor, "for", "how long the approval is good for, if its machine is offline (default 15m)")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask before an ssh-agent signs")
	wait := cmd.Flags().Bool("wait", false, "print how it ended, and exit 0 only if it succeeded")
	keyFlag(cmd, &in.Key)
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return show(a, view.Gates)(a.Gates())
		}
		gate, err := a.GateToApprove(args[0])
		if err != nil {
			return err
		}
		key, err := a.KeyToApprove()
		if err != nil {
			return err
		}
		view.Command(a.stderr, gate)
		if !key.InAgent {
			in.Passphrase, err = a.hidden("passphrase", "To run exactly this, enter the approval key's passphrase")
		} else if !*yes && !a.confirms("Run exactly this? [y/N] ") {
			err = errors.New("it was not approved; a script gives --yes")
		}
		if err != nil {
			return err
		}
		in.ID, in.Digest, in.For = gate.ID, gate.Digest, goodFor.value
		if gate, err = a.Approve(cmd.Context(), in); err != nil || !*wait {
			return show(a, view.Gate)(gate, err)
		}
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		gate, err = a.AwaitOutcome(ctx, gate)
		if err = show(a, view.Gate)(gate, err); err == nil && gate.State != state.GateSucceeded {
			return exitFailure
		}
		return err
	}
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	var in ops.DenyInput
	cmd := &cobra.Command{
		Use:     "deny ID [REASON...]",
		Short:   "Turn down a command or a request for a secret, or stop a command that is running",
		Example: "  fleet deny 3f9c not before the backup",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID, in.Reason = args[0], strings.TrimSpace(in.Reason+" "+strings.Join(args[1:], " "))
			return show(a, view.Denied)(a.Deny(cmd.Context(), in))
		},
	}
	cmd.Flags().StringVar(&in.Reason, "reason", "", "`WHY`, which the lead is told")
	keyFlag(cmd, &in.Key)
	return cmd
}
