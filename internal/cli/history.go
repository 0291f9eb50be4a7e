package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) sentCommand() *cobra.Command {
	var in ops.SentInput
	cmd := &cobra.Command{
		Use:     "sent",
		Short:   "Show how far your messages have got with each recipient",
		Example: "  fleet sent --as orch --open",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.SentMessages)(a.Sent(in)) },
	}
	cmd.Flags().BoolVar(&in.Open, "open", false, "only tasks and questions that still lack a reply")
	cmd.Flags().IntVar(&in.Limit, "limit", 0, "only the last `N` (default 50, or all that are open)")
	return cmd
}

func (a *app) threadCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "thread ID",
		Short:             "Show the whole conversation that a message is part of",
		Example:           "  fleet thread 3f9c",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(a.completeIDs),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, view.Letters)(a.Thread(ops.Ref{ID: args[0]}))
		},
	}
}

func (a *app) searchCommand() *cobra.Command {
	var in ops.SearchInput
	cmd := &cobra.Command{
		Use:     "search TEXT",
		Short:   "Find text in all mail and context files, in any letter case",
		Example: `  fleet search "rounding mode"`,
		Args:    arguments(1, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Text = strings.Join(args, " ")
			return show(a, view.Hits)(a.Search(in))
		},
	}
	cmd.Flags().IntVar(&in.Limit, "limit", 0, "only the last `N` messages (default 50)")
	return cmd
}
