package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
)

func (a *app) topCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "top",
		Short:   "Watch and steer the fleet in this terminal; with --json, print once what it shows",
		Example: "  fleet top\n  fleet top --fleet shop",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return show[ops.Overview](a, nil)(a.Overview())
			}
			if err := a.MayView(); err != nil {
				return err
			}
			if !isTerminal(a.stdin) || !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
				return errors.New("`fleet top` needs a terminal (over ssh, give -t): in a script, use `fleet top --json`, `fleet needs` or `fleet tasks`")
			}
			return become("top", "--fleet="+a.Topic, "--dir="+a.Dir)
		},
	}
}
