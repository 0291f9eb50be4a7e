package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

// listOf makes a command that shows one of the lead's lists.
func (a *app) listOf(list state.List, cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	child := &cobra.Command{
		Use:     "list",
		Short:   "List them",
		Example: "  fleet " + cmd.Use + " list --all",
		Args:    arguments(0, 0),
	}
	all := child.Flags().Bool("all", false, "include what has been removed, sent or archived")
	child.RunE = func(*cobra.Command, []string) error { return show(a, view.Items)(a.Items(list, *all)) }
	return parent(cmd, append(children, child)...)
}

func (a *app) decisionsCommand() *cobra.Command {
	var in ops.ChangeDecisionInput
	change := func(cmd *cobra.Command) *cobra.Command {
		cmd.Flags().StringVar(&in.Reason, "reason", "", "`WHY`, which the lead is told")
		keyFlag(cmd, &in.Key)
		required(cmd, "reason")
		cmd.RunE = func(_ *cobra.Command, args []string) error {
			in.ID, in.Text = args[0], strings.Join(args[1:], " ")
			if len(args) > 1 && strings.TrimSpace(in.Text) == "" {
				return errors.New("the new decision is empty: to have none, use `fleet decisions revoke`")
			}
			return show(a, view.Items)(a.ChangeDecision(in))
		}
		return cmd
	}
	return a.listOf(state.Decisions, &cobra.Command{
		Use:     "decisions",
		Short:   "List, replace and revoke what has been decided",
		Example: "  fleet decisions",
	},
		change(&cobra.Command{
			Use:     "replace ID TEXT --reason WHY",
			Short:   "Decide otherwise",
			Example: `  fleet decisions replace 3f9c "Use semicolons" --reason "Excel needs them"`,
			Args:    arguments(2, 2),
		}),
		change(&cobra.Command{
			Use:     "revoke ID --reason WHY",
			Short:   "Take a decision back",
			Example: `  fleet decisions revoke 3f9c --reason "Too early to say"`,
			Args:    arguments(1, 1),
		}))
}

func (a *app) checklistCommand() *cobra.Command {
	var in ops.RemoveItemsInput
	run := func(_ *cobra.Command, args []string) error {
		in.IDs = args
		return show(a, view.Items)(a.RemoveItems(in))
	}
	remove := &cobra.Command{
		Use:     "remove ID...",
		Short:   "Remove items; the lead is told",
		Example: `  fleet checklist remove 3f9c --reason "Not needed"`,
		Args:    arguments(1, -1),
		RunE:    run,
	}
	remove.Flags().StringVar(&in.Reason, "reason", "", "`WHY`, which the lead is told")
	keyFlag(remove, &in.Key)
	clearDone := &cobra.Command{
		Use:     "clear",
		Short:   "Remove the items that are done",
		Example: "  fleet checklist clear",
		Args:    arguments(0, 0),
		RunE:    run,
	}
	return a.listOf(state.Checklist, &cobra.Command{
		Use:     "checklist",
		Short:   "Show the lead's checklist, and remove items",
		Example: "  fleet checklist",
	}, remove, clearDone)
}
