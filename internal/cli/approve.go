package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) approveCommand() *cobra.Command {
	var in ops.ApproveInput
	cmd := &cobra.Command{
		Use: "approve [ID]", Short: "Sign a command that the lead asks to run; with no id, list them", Args: arguments(0, 1),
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
		key, err := a.ApprovalKey()
		if err != nil {
			return err
		} else if key.Fingerprint == "" {
			return errors.New("there is no approval key yet: run `fleet key create`")
		}
		view.Command(a.stderr, gate)
		if !key.InAgent {
			in.Passphrase, err = a.hidden("passphrase", "To run exactly this, enter the approval key's passphrase")
		} else if !*yes && !slices.Contains([]string{"y", "yes"}, a.askLine("Run exactly this? [y/N] ")) {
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
		Use: "deny ID [REASON...]", Short: "Turn down a command or a request for a secret, or stop a command that is running", Example: "  fleet deny 3f9c not before the backup", Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID, in.Reason = args[0], strings.TrimSpace(in.Reason+" "+strings.Join(args[1:], " "))
			return show(a, view.Denied)(a.Deny(cmd.Context(), in))
		},
	}
	cmd.Flags().StringVar(&in.Reason, "reason", "", "`WHY`, which the lead is told")
	keyFlag(cmd, &in.Key)
	return cmd
}

type keyOptions struct {
	inAgent       bool
	agentKey      string
	replace, lost bool
}

func (a *app) keyCommand() *cobra.Command {
	var options keyOptions
	create := &cobra.Command{
		Use: "create [SSH-KEY]", Short: "Make the approval key, locked by a passphrase, or choose one that an ssh-agent holds", Args: arguments(0, 1),
		Example: "  fleet key create\n  fleet key create --ssh-agent me@laptop --replace",
		RunE: func(_ *cobra.Command, args []string) error {
			if options.agentKey = strings.Join(args, ""); len(args) > 0 && !options.inAgent {
				return errors.New("a key is named only with --ssh-agent; a passphrase is never an argument")
			}
			return a.createKey(options)
		},
	}
	create.Flags().BoolVar(&options.inAgent, "ssh-agent", false, "use the ssh-agent's only key, or the one with this fingerprint or comment")
	create.Flags().BoolVar(&options.replace, "replace", false, "replace the key, which takes the old one")
	create.Flags().BoolVar(&options.lost, "lost", false, "replace it without the old one; each other machine then has to pair again")
	create.MarkFlagsMutuallyExclusive("replace", "lost")
	return parent(&cobra.Command{Use: "key", Short: "The key with which you approve commands", Example: "  fleet key create"}, create, &cobra.Command{
		Use: "show", Short: "Show the key that this machine trusts", Example: "  fleet key show", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error { return show(a, view.Key)(a.ApprovalKey()) },
	})
}

func (a *app) createKey(options keyOptions) error {
	if err := a.MayUseKeys(); err != nil {
		return err
	}
	creation := keyring.Creation{AgentKey: options.agentKey, Replace: options.replace, Lost: options.lost}
	old, err := a.ApprovalKey()
	switch {
	case old.Fingerprint != "" && !options.replace && !options.lost:
		return errors.New("there is an approval key already: replace it with `fleet key create --replace`")
	case old.Fingerprint != "" && !old.InAgent && options.replace:
		creation.Old, err = a.hidden("passphrase of the old key", "The old key's passphrase")
	}
	if err == nil && !options.inAgent {
		creation.Passphrase, err = a.newPassphrase()
	}
	if err != nil {
		return err
	}
	return show(a, view.Key)(a.CreateKey(creation))
}

func (a *app) newPassphrase() (string, error) {
	passphrase, err := a.hidden("passphrase", "A passphrase for the approval key")
	if err != nil || !isTerminal(a.stdin) {
		return passphrase, err
	}
	if again, err := a.hidden("passphrase", "Once more"); err != nil || again != passphrase {
		return "", errors.New("the two differ, so no key was made")
	}
	return passphrase, nil
}
