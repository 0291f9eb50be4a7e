package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// directing makes a command that asks one thing of a task.
func (a *app) directing(cmd *cobra.Command, name, key *string, verb func(context.Context) (ops.Task, error)) *cobra.Command {
	keyFlag(cmd, key)
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), complete(a.completeTasks)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		*name = args[0]
		return show(a, view.Task)(verb(cmd.Context()))
	}
	return cmd
}

func (a *app) stopCommand() *cobra.Command {
	var in ops.StopInput
	cmd := &cobra.Command{
		Use:     "stop NAME",
		Short:   "End a task's processes; its worktree and conversation stay",
		Example: "  fleet stop refunds",
	}
	cmd.Flags().BoolVar(&in.WhenDone, "when-done", false, "let it finish first; a new instruction cancels this")
	return a.directing(cmd, &in.Name, &in.Key, func(ctx context.Context) (ops.Task, error) { return a.Stop(ctx, in) })
}

func (a *app) resumeCommand() *cobra.Command {
	var in ops.ResumeInput
	cmd := &cobra.Command{
		Use:     "resume NAME",
		Short:   "Continue a task's conversation",
		Example: "  fleet resume refunds",
	}
	return a.directing(cmd, &in.Name, &in.Key, func(ctx context.Context) (ops.Task, error) { return a.Resume(ctx, in) })
}

func (a *app) switchCommand() *cobra.Command {
	var in ops.SwitchInput
	cmd := &cobra.Command{
		Use:     "switch NAME --tool TOOL",
		Short:   "Move a task to another tool or model, in the same worktree",
		Example: "  fleet switch refunds --tool codex",
	}
	cmd.Flags().StringVar(&in.Tool, "tool", "", "the `TOOL` to move to")
	modelFlags(cmd, &in.Model, &in.Effort)
	required(cmd, "tool")
	return a.directing(cmd, &in.Name, &in.Key, func(ctx context.Context) (ops.Task, error) { return a.Switch(ctx, in) })
}

func (a *app) cleanCommand() *cobra.Command {
	var in ops.CleanInput
	cmd := &cobra.Command{
		Use:               "clean [NAME...]",
		Short:             "Remove the worktrees of ended tasks, where that loses no work",
		Example:           "  fleet clean --yes",
		Args:              arguments(0, -1),
		ValidArgsFunction: complete(a.completeTasks),
	}
	cmd.Flags().BoolVarP(&in.Yes, "yes", "y", false, "remove what is safe without asking")
	cmd.Flags().BoolVar(&in.Force, "force", false, "also discard the named tasks' uncommitted changes")
	keyFlag(cmd, &in.Key)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Names = args
		rows, err := a.Clean(cmd.Context(), in)
		if err := show(a, view.Cleanings)(rows, err); err != nil || in.Yes {
			return err
		}
		in.Names, in.Yes = nil, true
		for _, row := range rows {
			if row.Keep == "" {
				in.Names = append(in.Names, row.Name)
			}
		}
		if len(in.Names) == 0 {
			return nil
		}
		if a.json || !isTerminal(a.stdin) {
			a.note("nothing was removed: give --yes")
			return nil
		}
		if !a.confirms(fmt.Sprintf("Remove %d worktrees and their conversations? Branches stay. [y/N] ", len(in.Names))) {
			return nil
		}
		return show(a, view.Cleanings)(a.Clean(cmd.Context(), in))
	}
	return cmd
}
