package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/top"
)

func topCommand() *cobra.Command {
	var options top.Options
	cmd := &cobra.Command{
		Use: "top", Short: "Show the fleet in this terminal", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return top.Run(cmd.Context(), options) },
	}
	cmd.Flags().StringVar(&options.Topic, "fleet", "", "the fleet's topic")
	cmd.Flags().StringVar(&options.Dir, "dir", "", "the fleet's path")
	return cmd
}
