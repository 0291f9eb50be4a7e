package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) needsCommand() *cobra.Command {
	var in ops.NeedsInput
	cmd := &cobra.Command{
		Use:     "needs",
		Short:   "List what waits for your answer, on every machine",
		Example: "  fleet needs",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Needs)(a.Needs(in)) },
	}
	cmd.Flags().BoolVar(&in.All, "all", false, "include what waits for someone else")
	return cmd
}

func (a *app) answerCommand() *cobra.Command {
	var in ops.AnswerInput
	cmd := &cobra.Command{
		Use:   "answer ID TEXT...",
		Short: "Answer a question, a plan or a permission request",
		Example: `  fleet answer 3f9c allow
  fleet answer 3f9c deny use the staging database
  fleet answer 81d0 2`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID, in.Text = args[0], strings.Join(args[1:], " ")
			return show(a, view.Answered)(a.Answer(cmd.Context(), in))
		},
	}
	cmd.Flags().StringArrayVar(&in.Choices, "choice", nil, "for several questions at once, the `TEXT` that answers the next one")
	keyFlag(cmd, &in.Key)
	return cmd
}
