package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/web"
)

func uiCommand() *cobra.Command {
	var options web.Options
	cmd := &cobra.Command{
		Use: "ui", Short: "Serve the web page", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return web.Serve(cmd.Context(), options, os.Stdout, os.Stderr)
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", "", "a loopback `PORT` or HOST:PORT")
	cmd.Flags().StringVar(&options.Topic, "fleet", "", "the topic of the fleet to show first")
	cmd.Flags().StringVar(&options.Dir, "dir", "", "the path of the fleet to show first")
	cmd.Flags().BoolVar(&options.Open, "open", false, "launch the browser")
	cmd.Flags().BoolVar(&options.NewToken, "new-token", false, "replace the token")
	cmd.Flags().BoolVar(&options.JSON, "json", false, "print the address as JSON")
	return cmd
}
