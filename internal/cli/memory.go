package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/revise"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) memoryCommand() *cobra.Command {
	return parent(&cobra.Command{
		Use:     "memory",
		Short:   "Read and change what leads and writers remember",
		Example: "  fleet memory show\n  fleet memory edit --own\n  fleet memory undo",
	}, a.memoryShowCommand(), a.memoryEditCommand(), a.memoryLogCommand(), a.memoryUndoCommand(), a.memoryRefreshCommand())
}

func ownFlag(cmd *cobra.Command, own *bool) {
	cmd.Flags().BoolVar(own, "own", false, "your own memory, which all your fleets get")
}

func (a *app) memoryShowCommand() *cobra.Command {
	var in ops.MemoryInput
	cmd := &cobra.Command{
		Use:     "show [MEMORY.md|TOPIC]",
		Short:   "Print all of memory, or one file",
		Example: "  fleet memory show\n  fleet memory show MEMORY.md\n  fleet memory show --own",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Topic = strings.Join(args, "")
			if in == (ops.MemoryInput{}) {
				return show(a, view.Memory)(a.Memory(in))
			}
			return show(a, view.MemoryText)(a.Memory(in))
		},
	}
	ownFlag(cmd, &in.Own)
	return cmd
}

func (a *app) memoryEditCommand() *cobra.Command {
	var in ops.SetMemoryInput
	cmd := &cobra.Command{
		Use:     "edit [TOPIC]",
		Short:   "Change the fleet's MEMORY.md, or a topic, in $VISUAL or $EDITOR",
		Example: "  fleet memory edit\n  fleet memory edit deploys --file deploys.md\n  fleet memory edit --own",
		Args:    arguments(0, 1),
	}
	file := fileFlag(cmd)
	ownFlag(cmd, &in.Own)
	keyFlag(cmd, &in.Key)
	save := func(text string) error {
		in.Text = text
		return show(a, view.MemoryChanges)(a.SetMemory(cmd.Context(), in))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Topic = strings.Join(args, "")
		if *file != "" {
			text, err := input.Text(a.stdin, *file, "the text", protocol.MaxBody)
			if err != nil {
				return err
			}
			return save(text)
		}
		draft, err := a.DraftMemory(cmd.Context(), in.MemoryInput)
		in.Seen = draft.Seen
		if err != nil {
			return err
		}
		return a.edit("MEMORY", draft.Text, func(text string) (bool, error) {
			diff := revise.Diff("before", "after", draft.Text, strings.TrimRight(text, " \t\n"))
			view.Printf(a.stderr, "%s", view.Block(diff))
			return diff != "", nil
		}, save)
	}
	return cmd
}

func (a *app) memoryLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the latest changes to memory",
		Example: "  fleet memory log",
		Args:    arguments(0, 0),
	}
	all := cmd.Flags().Bool("all", false, "list every change")
	cmd.RunE = func(*cobra.Command, []string) error {
		last := 30
		if *all {
			last = 0
		}
		changes, more, err := a.MemoryHistory(last)
		if more {
			a.note("there are older changes, which --all lists")
		}
		return show(a, view.MemoryHistory)(changes, err)
	}
	return cmd
}

func (a *app) memoryUndoCommand() *cobra.Command {
	var in ops.UndoMemoryInput
	cmd := &cobra.Command{
		Use:     "undo [ID|BATCH...]",
		Short:   "Take back the latest edit, one change, or all that a refresh changed",
		Example: "  fleet memory undo\n  fleet memory undo 3fa85f64",
		Args:    arguments(0, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.IDs = args
			return show(a, view.MemoryChanges)(a.UndoMemory(cmd.Context(), in))
		},
	}
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) memoryRefreshCommand() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:     "refresh",
		Short:   "Bring memory up to date with the chat now, as is done each night",
		Example: "  fleet memory refresh",
		Args:    arguments(0, 0),
	}
	keyFlag(cmd, &key)
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		refreshed, err := a.RefreshMemory(ctx, key)
		if ctx.Err() != nil {
			a.note("the refresh goes on, and the chat will show its result")
		}
		if err = show(a, view.Refreshed)(refreshed, err); err == nil && refreshed.Failure != "" {
			return exitFailure
		}
		return err
	}
	return cmd
}
