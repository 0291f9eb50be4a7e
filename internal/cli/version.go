package cli

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/protocol"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/view"
)

type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Protocol int    `json:"protocol"`
}

func version() build {
	b := build{Version: fleet.Version, Protocol: protocol.Version}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	return b
}

func (b build) String() string {
	if b.Commit == "" {
		return fmt.Sprintf("fleet %s (protocol %d)", b.Version, b.Protocol)
	}
	return fmt.Sprintf("fleet %s (protocol %d, commit %.12s)", b.Version, b.Protocol, b.Commit)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of this program and of its folder format",
		Example: "  fleet version",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return show(a, func(w io.Writer, b build) { view.Printf(w, "%s\n", b) })(version(), nil)
		},
	}
}
