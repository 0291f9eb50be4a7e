package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) claimCommand() *cobra.Command {
	var in ops.ClaimInput
	cmd := &cobra.Command{
		Use:   "claim GLOB|NAME...",
		Short: "Tell others that you are working on some paths, or on a named piece of work",
		Example: `  fleet claim --as api 'src/refunds/**' --why "partial refunds" --for 2h
  fleet claim --as api issue:412`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.Targets = args
			return show(a, view.Claimed)(a.Claim(cmd.Context(), in))
		},
	}
	cmd.Flags().StringVar(&in.Why, "why", "", "the reason, as `TEXT` for others to see")
	cmd.Flags().StringVar(&in.For, "for", "", "how long, as a `TIME` in seconds or a duration (default 1h)")
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) releaseCommand() *cobra.Command {
	var in ops.ReleaseInput
	cmd := &cobra.Command{
		Use:     "release [GLOB|NAME...]",
		Short:   "End some of your claims, or all of them",
		Example: "  fleet release --as api 'src/refunds/**'",
	}
	all := cmd.Flags().Bool("all", false, "all of your claims, which is the default")
	keyFlag(cmd, &in.Key)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Targets = args
		if *all && len(args) > 0 {
			return errors.New("give either targets or --all")
		}
		return show(a, view.Released)(a.Release(cmd.Context(), in))
	}
	return cmd
}

func (a *app) claimsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "claims",
		Short:   "List who holds what",
		Example: "  fleet claims",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Claims)(a.Claims()) },
	}
}
