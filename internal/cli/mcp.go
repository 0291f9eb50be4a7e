package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/control"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Offer the mail and claim commands as tools, to an MCP client on standard input and output",
		Example: "  fleet mcp\n  fleet mcp --fleet shop --as api",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			server, err := control.Daemon("mcp", "--as="+a.As, "--fleet="+a.Topic, "--dir="+a.Dir)
			if err != nil {
				return err
			}
			return control.Become(server)
		},
	}
}
