package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) upCommand() *cobra.Command {
	var options control.Options
	var internet, foreground bool
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start this machine's node, which syncs every fleet under the root",
		Long: `Start this machine's node, which syncs every fleet under the root.

Until it has a peer or an open invitation, it listens on no outside address and
contacts no one. --listen and --internet are remembered.`,
		Example: "  fleet up\n  fleet up --listen 100.64.0.7:22700\n  fleet up --internet",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("listen") {
				if err := home.CheckHostPort(options.Listen); err != nil {
					return err
				}
			}
			if cmd.Flags().Changed("internet") {
				options.Internet = &internet
			}
			if !foreground {
				return show(a, view.Node)(a.Up(cmd.Context(), options))
			}
			return become(options.Args()...)
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", "", "accept peers on `HOST:PORT`; a loopback host turns all discovery off, and port 0 is any free one")
	cmd.Flags().BoolVar(&internet, "internet", false, "also use Syncthing's public discovery servers and relays; --internet=false ends that")
	cmd.Flags().BoolVar(&foreground, "foreground", false, "stay attached, and log to standard error")
	return cmd
}

func (a *app) downCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "down",
		Short:   "Stop this machine's node",
		Example: "  fleet down",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return show(a, view.Stopped)(ops.Down(cmd.Context())) },
	}
}

func (a *app) serviceCommand() *cobra.Command {
	return parent(&cobra.Command{
		Use:     "service",
		Short:   "Have the system start the node after a reboot",
		Example: "  fleet service install",
	}, &cobra.Command{
		Use:     "install",
		Short:   "Start the node now and after each reboot, with this shell's PATH and FLEET_ variables",
		Example: "  fleet service install",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(a, view.Service)(a.InstallService(cmd.Context()))
		},
	}, &cobra.Command{
		Use:     "uninstall",
		Short:   "Stop the node, and no longer start it",
		Example: "  fleet service uninstall",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(a, view.Service)(ops.UninstallService(cmd.Context()))
		},
	})
}
