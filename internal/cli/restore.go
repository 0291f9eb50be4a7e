package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/trash"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) restoreCommand() *cobra.Command {
	var in ops.RestoreInput
	var list bool
	var since span
	cmd := &cobra.Command{
		Use:   "restore [PATH]",
		Short: fmt.Sprintf("Get back what another machine deleted or overwrote in the last %d days", trash.Days),
		Long: `Get back what another machine deleted or overwrote.

A file gets its latest earlier version, and what that replaces is kept too. A
directory gets back its missing files. With no PATH, this lists what there is,
but for the cards and notices that are rewritten all day.`,
		Example: "  fleet restore\n  fleet restore context/api--plan.md --version 2\n  fleet restore . --since 1h",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Path, in.Since = strings.Join(args, ""), since.value
			if list || in.Path == "" {
				return show(a, view.Versions)(a.Versions(in))
			}
			return show(a, view.Restored)(a.Restore(in))
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "only list the versions")
	cmd.Flags().IntVar(&in.Version, "version", 0, "restore version `N` of the list (default 1, the latest)")
	cmd.Flags().Var(&since, "since", "only what was deleted or overwritten this recently, such as 2h")
	return cmd
}
