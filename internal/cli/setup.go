package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/setup"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) setupCommand() *cobra.Command {
	var in ops.SetupInput
	cmd := &cobra.Command{
		Use:       "setup claude|codex",
		Short:     "Make mail reach a coding tool's conversations by itself",
		Long:      "Adds fleet's skill, hooks and MCP server to the tool's settings, and keeps the rest as it is. Safe to repeat.",
		Example:   "  fleet setup claude\n  fleet setup codex --project --dry-run\n  fleet setup codex --remove",
		Args:      arguments(1, 1),
		ValidArgs: setup.Tools(),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Tool = args[0]
			return show(a, view.SetUp)(ops.Setup(in))
		},
	}
	cmd.Flags().BoolVar(&in.Project, "project", false, "change this project's settings, not your own")
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "say what would change, and write nothing")
	cmd.Flags().BoolVar(&in.Remove, "remove", false, "undo the setup")
	return cmd
}

func (a *app) wakeCommand() *cobra.Command {
	var in ops.WakeInput
	var foreground bool
	cmd := &cobra.Command{
		Use:   "wake --as NAME",
		Short: "Show or choose how mail wakes an idle agent on this machine",
		Long: `Claude Code and Codex need only "fleet setup". For any other tool, give a shell
command that starts a turn in its conversation. The command gets the prompt in
$FLEET_WAKE_TEXT and on standard input, with $FLEET_AS and $FLEET_DIR.`,
		Example: `  fleet wake --as api
  fleet wake --as api --command 'my-tool send --thread 42 "$FLEET_WAKE_TEXT"'
  fleet wake --as api --resume`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := new(span).wait(cmd)
			defer cancel()
			if foreground {
				return a.ServeWake(ctx)
			}
			if cmd.Flags().Changed("command") && in.Command == "" {
				return errors.New("the command is empty; remove one with --off")
			}
			return show(a, view.Waking)(a.Wake(ctx, in))
		},
	}
	cmd.Flags().StringVar(&in.Command, "command", "", "wake it by running this shell `LINE`, in the present directory")
	cmd.Flags().BoolVar(&in.Off, "off", false, "remove its command")
	cmd.Flags().BoolVar(&in.Resume, "resume", false, "go on waking it after a pause or after failures")
	cmd.Flags().BoolVar(&foreground, "foreground", false, "wait for its mail in this process, as a service manager needs")
	cmd.MarkFlagsMutuallyExclusive("command", "off", "resume", "foreground")
	return cmd
}
