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
	put := func(cmd *cobra.Command, read func(args []string)) *cobra.Command {
		if cmd.Name() != "remove" {
			cmd.Flags().StringSliceVar(&in.To, "to", nil, "the `AGENTS` that it is for: lead (the default), tasks, or all")
		}
		keyFlag(cmd, &in.Key)
		cmd.RunE = func(_ *cobra.Command, args []string) error {
			read(args)
			return show(a, view.Item)(a.PutMemo(in))
		}
		return cmd
	}
	return a.listOf(state.Memos, &cobra.Command{Use: "memo", Short: "Queue notes, to send in bulk", Example: "  fleet memo add \"The logo is blurry\"\n  fleet memo send"},
		put(&cobra.Command{Use: "add TEXT", Short: "Queue a note", Example: `  fleet memo add "Run the linter first" --to api,web`, Args: arguments(1, 1)},
			func(args []string) { in.Text = args[0] }),
		put(&cobra.Command{Use: "edit ID [TEXT]", Short: "Change a note, or whom it is for", Example: `  fleet memo edit 3f9c "Run the linter last"`, Args: arguments(1, 2)},
			func(args []string) { in.ID, in.Text = args[0], strings.Join(args[1:], "") }),
		put(&cobra.Command{Use: "remove ID", Short: "Drop a note", Example: "  fleet memo remove 3f9c", Args: arguments(1, 1)},
			func(args []string) { in.ID, in.Remove = args[0], true }),
		&cobra.Command{
			Use: "send [ID...]", Short: "Give each agent its notes, in one message", Example: "  fleet memo send", Args: arguments(0, -1),
			RunE: func(_ *cobra.Command, args []string) error {
				return show(a, view.Act)(a.SendMemos(ops.SendMemosInput{IDs: args}))
			},
		})
}
