// Command fleetd holds the parts of fleet that are too heavy to link into a
// program that starts hundreds of times an hour. Users run it through `fleet`.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/harness/tools"
	"github.com/fleetfs/fleet/internal/mcp"
	"github.com/fleetfs/fleet/internal/node"
	"github.com/fleetfs/fleet/internal/runner"
)

func main() {
	root := &cobra.Command{Use: "fleetd", Short: "The node of a machine; use `fleet up` to start it", SilenceUsage: true, SilenceErrors: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(runCommand(), enrolCommand(), mcpCommand(), topCommand(), uiCommand(), vaultCommand(), relayCommand())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "fleet:", err)
		os.Exit(1)
	}
}

func enrolCommand() *cobra.Command {
	return &cobra.Command{
		Use: control.EnrolCommand, Short: "Make this machine's keys", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return node.Enrol(cmd.Context()) },
	}
}

func runCommand() *cobra.Command {
	var options control.Options
	var internet, quiet bool
	cmd := &cobra.Command{
		Use: "run", Short: "Run the node in the foreground", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("internet") {
				options.Internet = &internet
			}
			var console io.Writer
			if !quiet {
				console = os.Stderr
			}
			parts := runner.Parts{Tools: tools.Names, Find: tools.Find, Serve: mcp.ServeSupervised}
			err := node.Run(cmd.Context(), options, parts, console)
			if errors.Is(err, node.ErrRunning) {
				if !quiet {
					cmd.PrintErrln(err)
				}
				return nil
			}
			return err
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", "", "accept peers on `HOST:PORT`")
	cmd.Flags().BoolVar(&internet, "internet", false, "use Syncthing's public discovery servers and relays")
	cmd.Flags().BoolVar(&quiet, "quiet", false, "log to the home only")
	return cmd
}
