package main

import (
	"io"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/runner"
)

// relayCommand is the MCP server that a supervised tool starts. The node, at
// the other end, does the serving.
func relayCommand() *cobra.Command {
	return &cobra.Command{
		Use: runner.RelayCommand + " SOCKET", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			conn, err := net.Dial("unix", args[0])
			if err != nil {
				return err
			}
			defer conn.Close()
			ended := make(chan error, 2)
			go func() { _, err := io.Copy(conn, os.Stdin); ended <- err }()
			go func() { _, err := io.Copy(os.Stdout, conn); ended <- err }()
			select {
			case err = <-ended:
			case <-cmd.Context().Done():
			}
			return err
		},
	}
}
