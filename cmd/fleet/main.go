// Command fleet lets coding agents on several machines work as a team through
// one synced folder. Run `fleet help` for its commands.
package main

import (
	"os"

	_ "github.com/fleetfs/fleet/internal/bigstack"
	"github.com/fleetfs/fleet/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
