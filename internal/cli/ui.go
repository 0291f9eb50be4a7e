package cli

import (
	"strconv"

	"github.com/spf13/cobra"
)

func (a *app) uiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ui",
		Short:   "See and steer every fleet in a browser, at a private address on this machine",
		Example: "  fleet ui\n  fleet ui --no-open --listen 7777",
		Args:    arguments(0, 0),
	}
	listen := cmd.Flags().String("listen", "", "serve on this loopback `PORT` or HOST:PORT (default: the last one, else any)")
	noOpen := cmd.Flags().Bool("no-open", false, "print the address, and launch no browser")
	newToken := cmd.Flags().Bool("new-token", false, "shut out every browser that has been let in before")
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := a.MayView(); err != nil {
			return err
		}
		return become("ui", "--listen="+*listen, "--open="+strconv.FormatBool(!*noOpen),
			"--new-token="+strconv.FormatBool(*newToken), "--json="+strconv.FormatBool(a.json), "--fleet="+a.Topic, "--dir="+a.Dir)
	}
	return cmd
}
