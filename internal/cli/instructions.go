package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) instructionsCommand() *cobra.Command {
	var in ops.SetInstructionsInput
	showing := &cobra.Command{
		Use:     "show",
		Short:   "Print your instructions, the general ones first",
		Example: "  fleet instructions show\n  fleet instructions show --this-fleet",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Instructions)(a.Instructions(in.ThisFleet)) },
	}
	editing := &cobra.Command{
		Use:     "edit",
		Short:   "Write them in $VISUAL or $EDITOR; an empty text removes them",
		Example: "  fleet instructions edit\n  echo 'Write in British English.' | fleet instructions edit --this-fleet --file -",
		Args:    arguments(0, 0),
	}
	file := fileFlag(editing)
	thisFleetFlag(showing, &in.ThisFleet)
	thisFleetFlag(editing, &in.ThisFleet)
	keyFlag(editing, &in.Key)
	editing.RunE = func(cmd *cobra.Command, _ []string) error {
		draft := func() (ops.Draft, error) { return a.DraftInstructions(cmd.Context(), in.ThisFleet) }
		return a.editGuidance("instructions", *file, false, draft, func(draft ops.Draft, dryRun bool) (ops.Edited, error) {
			in.Draft, in.DryRun = draft, dryRun
			return a.SetInstructions(cmd.Context(), in)
		})
	}
	return parent(&cobra.Command{
		Use:     "instructions",
		Short:   "Add words of your own to every agent's first message",
		Example: "  fleet instructions edit",
	}, showing, editing)
}
