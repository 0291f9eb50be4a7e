package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/vault"
)

func vaultCommand() *cobra.Command {
	return &cobra.Command{
		Use: keyring.Command, Short: "Use the approval key, or seal a secret, as standard input asks", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := home.Create()
			if err != nil {
				return err
			}
			return vault.Serve(dir, os.Stdin, os.Stdout)
		},
	}
}
