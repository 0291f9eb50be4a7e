package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) promptsCommand() *cobra.Command {
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the prompts, and say when each is sent",
		Example: "  fleet prompts list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Prompts)(a.Prompts()) },
	}
	return parent(&cobra.Command{
		Use:     "prompts",
		Short:   "Read and change the prompts that fleet sends to models",
		Example: "  fleet prompts list\n  fleet prompts edit task.brief.write\n  fleet prompts show --session api",
	}, list, a.promptsShowCommand(), a.promptsEditCommand(), a.promptsDiffCommand(), a.promptsResetCommand())
}

func (a *app) promptsShowCommand() *cobra.Command {
	var in ops.PromptInput
	var session string
	cmd := &cobra.Command{
		Use:               "show ID|--session NAME",
		Short:             "Print a prompt, or all that a supervised agent was told",
		Example:           "  fleet prompts show lead.start\n  fleet prompts show lead.start --default\n  fleet prompts show --session api",
		Args:              arguments(0, 1),
		ValidArgsFunction: complete(prompts.IDs),
		RunE: func(_ *cobra.Command, args []string) error {
			if (session == "") == (len(args) == 0) {
				return errors.New("give either a prompt's id, which `fleet prompts list` shows, or --session NAME")
			}
			if session != "" {
				return show(a, view.Told)(a.Told(ops.ToldInput{Name: session}))
			}
			in.ID = args[0]
			p, err := a.Prompt(in)
			if mark := view.PromptMark(p.PromptRow); mark != "" && err == nil {
				a.note(fmt.Sprintf("%s: %s; see `fleet prompts diff %[1]s`", p.ID, mark))
			}
			return show(a, view.PromptText)(p, err)
		},
	}
	cmd.Flags().BoolVar(&in.Default, "default", false, "print our text, without your edits")
	cmd.Flags().StringVar(&session, "session", "", "print what the task or lead `NAME` was told, and the tools that it lacks")
	thisFleetFlag(cmd, &in.ThisFleet)
	cmd.MarkFlagsMutuallyExclusive("default", "session")
	return cmd
}

func (a *app) promptsDiffCommand() *cobra.Command {
	var in ops.PromptInput
	cmd := &cobra.Command{
		Use:               "diff [ID...]",
		Short:             "Compare your edits with our defaults",
		Example:           "  fleet prompts diff\n  fleet prompts diff task.brief.write",
		Args:              arguments(0, -1),
		ValidArgsFunction: complete(prompts.IDs),
		RunE: func(_ *cobra.Command, ids []string) error {
			return show(a, view.PromptDiffs)(a.EditedPrompts(ids, in.ThisFleet))
		},
	}
	thisFleetFlag(cmd, &in.ThisFleet)
	return cmd
}

func (a *app) promptsResetCommand() *cobra.Command {
	in := ops.SetPromptInput{Reset: true}
	cmd := &cobra.Command{
		Use:               "reset ID",
		Short:             "Drop your edit of a prompt",
		Example:           "  fleet prompts reset task.brief.write\n  fleet prompts reset lead.start --this-fleet",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(prompts.IDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID = args[0]
			return a.showEdited(a.SetPrompt(cmd.Context(), in))
		},
	}
	thisFleetFlag(cmd, &in.ThisFleet)
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) promptsEditCommand() *cobra.Command {
	var in ops.SetPromptInput
	cmd := &cobra.Command{
		Use:               "edit ID",
		Short:             "Change a prompt in $VISUAL or $EDITOR; {{name}} is the only syntax",
		Example:           "  fleet prompts edit task.brief.write\n  fleet prompts edit lead.start --this-fleet --file lead.md\n  fleet prompts edit lead.start --take merged",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(prompts.IDs),
	}
	file := fileFlag(cmd)
	thisFleetFlag(cmd, &in.ThisFleet)
	keyFlag(cmd, &in.Key)
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "show the difference and the warnings, and save nothing")
	cmd.Flags().StringVar(&in.Take, "take", "", "when our default has changed under your edit, take `merged|mine|new`")
	cmd.MarkFlagsMutuallyExclusive("file", "take")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.ID = args[0]
		if in.Take != "" {
			return a.showEdited(a.SetPrompt(cmd.Context(), in))
		}
		return a.editGuidance(in.ID, *file, in.DryRun, func() (ops.Draft, error) {
			draft, err := a.DraftPrompt(cmd.Context(), in.ID, in.ThisFleet)
			if err != nil {
				return ops.Draft{}, err
			}
			return a.chooseDraft(draft)
		}, func(draft ops.Draft, dryRun bool) (ops.Edited, error) {
			set := in
			set.Text, set.Seen, set.DryRun = draft.Text, draft.Seen, dryRun
			return a.SetPrompt(cmd.Context(), set)
		})
	}
	return cmd
}

// chooseDraft asks which text to start from, if our default has changed under the edit.
func (a *app) chooseDraft(draft ops.PromptDraft) (ops.Draft, error) {
	if draft.Edit.Update != nil || draft.Edit.Rivals != nil {
		view.PromptEdit(a.stderr, draft.Edit)
	}
	if draft.Edit.Update == nil {
		return draft.Draft, nil
	}
	switch reply := a.askLine("Start from merged, mine or new? [merged] "); reply {
	case "", ops.TakeMerged:
		draft.Text = draft.Edit.Update.Merged
	case ops.TakeNew:
		draft.Text = draft.Default
	case ops.TakeMine:
	default:
		return ops.Draft{}, fmt.Errorf("%.20q is not merged, mine or new, so nothing changed", reply)
	}
	return draft.Draft, nil
}
