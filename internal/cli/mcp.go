package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/conversation"
)

func (a *app) mcpCommand() *cobra.Command {
	var person bool
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer the mail and claim commands as tools, to an MCP client on standard input and output",
		Example: "  fleet mcp\n  fleet mcp --fleet shop --as api\n  fleet mcp --person",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if person && (a.As != "" || conversation.Supervised()) {
				return errors.New("--person is for a person's own client, and not for an agent")
			}
			return become("mcp", "--person="+strconv.FormatBool(person), "--as="+a.As, "--fleet="+a.Topic, "--dir="+a.Dir)
		},
	}
	cmd.Flags().BoolVar(&person, "person", false, "speak for you instead: chat, steer, orders and the lead, but never approvals")
	return cmd
}
