package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) completeTasks() (names []string) {
	a.Notify = nil
	rows, _ := a.Tasks(ops.TasksInput{})
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names
}

// listing makes a command that shows something of some tasks.
func listing(a *app, cmd *cobra.Command, list func(ops.TasksInput) error) *cobra.Command {
	all := cmd.Flags().Bool("all", false, "include the tasks that ended long ago")
	cmd.Args, cmd.ValidArgsFunction = arguments(0, -1), complete(a.completeTasks)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return list(ops.TasksInput{Names: args, All: *all})
	}
	return cmd
}

func (a *app) tasksCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tasks [NAME...]",
		Short:   "List the supervised agents, on every machine",
		Example: "  fleet tasks\n  fleet tasks refunds --reports",
	}
	reports := cmd.Flags().Bool("reports", false, "show instead how each of their instructions ended")
	return listing(a, cmd, func(in ops.TasksInput) error {
		if *reports {
			return show(a, view.Reports)(a.Reports(in))
		}
		return show(a, view.Tasks)(a.Tasks(in))
	})
}

func (a *app) waitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "wait [NAME...]",
		Short:             "Wait until some tasks, or all that are open, have nothing left to do; exit 1 if one failed",
		Example:           "  fleet wait refunds invoices --timeout 30m",
		Args:              arguments(0, -1),
		ValidArgsFunction: complete(a.completeTasks),
	}
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		rested, err := a.Wait(ctx, args)
		if rested == nil {
			return err
		}
		if err == nil && slices.ContainsFunc(rested, func(t ops.Rested) bool { return t.State == state.Failed }) {
			err = exitFailure
		}
		return errors.Join(show(a, view.Rested)(rested, nil), err)
	}
	return cmd
}

func (a *app) logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "logs NAME",
		Short:             "Show a task's transcript: all of it on its machine, and its end elsewhere",
		Example:           "  fleet logs refunds -f",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(a.completeTasks),
	}
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing what is added, until the task ends")
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, emit := ops.LogsInput{Name: args[0]}, show(a, view.Log)
		if !*follow {
			return emit(a.Logs(in))
		}
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		return a.FollowLogs(ctx, in, func(log ops.Log) error { return emit(log, nil) })
	}
	return cmd
}

func (a *app) usageCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "usage",
		Short:   "Show each tool's limit windows, and when they lift",
		Example: "  fleet usage",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Usage)(a.Usage()) },
	}
}
