package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) memoCommand() *cobra.Command {
	var in ops.MemoInput
	add := &cobra.Command{
		Use:     "add TEXT",
		Short:   "Queue a note",
		Example: `  fleet memo add "Run the linter first" --to api,web`,
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Text = args[0]
			return show(a, view.Item)(a.PutMemo(in))
		},
	}
	edit := &cobra.Command{
		Use:     "edit ID [TEXT]",
		Short:   "Change a note, or whom it is for",
		Example: `  fleet memo edit 3f9c "Run the linter last"`,
		Args:    arguments(1, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			in.ID, in.Text = args[0], strings.Join(args[1:], "")
			return show(a, view.Item)(a.PutMemo(in))
		},
	}
	remove := &cobra.Command{
		Use:     "remove ID",
		Short:   "Drop a note",
		Example: "  fleet memo remove 3f9c",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.ID, in.Remove = args[0], true
			return show(a, view.Item)(a.PutMemo(in))
		},
	}
	send := &cobra.Command{
		Use:     "send [ID...]",
		Short:   "Give each agent its notes, in one message",
		Example: "  fleet memo send",
		Args:    arguments(0, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, view.Act)(a.SendMemos(ops.SendMemosInput{IDs: args}))
		},
	}
	for _, cmd := range []*cobra.Command{add, edit} {
		cmd.Flags().StringSliceVar(&in.To, "to", nil, "the `AGENTS` that it is for: lead (the default), tasks, or all")
	}
	for _, cmd := range []*cobra.Command{add, edit, remove} {
		keyFlag(cmd, &in.Key)
	}
	return a.listOf(state.Memos, &cobra.Command{
		Use:     "memo",
		Short:   "Queue notes, to send in bulk",
		Example: "  fleet memo add \"The logo is blurry\"\n  fleet memo send",
	}, add, edit, remove, send)
}
