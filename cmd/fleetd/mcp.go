package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/mcp"
)

func mcpCommand() *cobra.Command {
	var options mcp.Options
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve MCP on standard input and output", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return mcp.ServeStdio(cmd.Context(), options) },
	}
	cmd.Flags().StringVar(&options.As, "as", "", "the agent")
	cmd.Flags().StringVar(&options.Topic, "fleet", "", "the fleet's topic")
	cmd.Flags().StringVar(&options.Dir, "dir", "", "the fleet's path")
	cmd.Flags().BoolVar(&options.Person, "person", false, "offer a person's verbs")
	return cmd
}
