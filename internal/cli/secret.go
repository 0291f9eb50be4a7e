package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) secretCommand() *cobra.Command {
	var in ops.SecretInput
	set := &cobra.Command{
		Use:     "set [NAME]",
		Short:   "Seal a secret to the one machine that needs it; it is typed unseen, or piped in",
		Example: "  fleet secret set STRIPE_KEY\n  fleet secret set DEPLOY_KEY --on desktop < id_deploy",
		RunE: func(_ *cobra.Command, args []string) error {
			if in.Name = strings.Join(args, ""); len(args) > 1 || strings.Contains(in.Name, "=") { // and it is not repeated here
				return errors.New("a secret is never an argument: give only its name, then type it or pipe it in")
			}
			secret, err := a.FindSecret(in)
			if err != nil {
				return err
			}
			if isTerminal(a.stdin) {
				in.Value, err = a.hidden("secret", view.Line(fmt.Sprintf("%s, for %s", secret.Name, secret.Machine)))
			} else {
				in.Value, err = input.Text(a.stdin, "-", "a secret", ops.MaxSecret)
			}
			if err != nil {
				return err
			}
			return show(a, view.Secret)(a.SetSecret(in))
		},
	}
	remove := &cobra.Command{
		Use:     "remove NAME",
		Short:   "Keep a secret from any later command",
		Example: "  fleet secret remove STRIPE_KEY",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Name = args[0]
			return show(a, view.Secret)(a.RemoveSecret(in))
		},
	}
	for _, cmd := range []*cobra.Command{set, remove} {
		cmd.Flags().StringVar(&in.On, "on", "", "the `MACHINE` (default: the one that wants or has it, else this one)")
		keyFlag(cmd, &in.Key)
	}
	return parent(&cobra.Command{
		Use:     "secret",
		Short:   "Give a gated command a secret that no agent sees",
		Example: "  fleet secret set STRIPE_KEY",
	}, set, remove,
		&cobra.Command{
			Use:     "list",
			Short:   "List the secrets that are set or wanted",
			Example: "  fleet secret list",
			Args:    arguments(0, 0),
			RunE:    func(*cobra.Command, []string) error { return show(a, view.Secrets)(a.Secrets()) },
		})
}
