package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) handoffCommand() *cobra.Command {
	var in ops.HandoffInput
	var file string
	cmd := &cobra.Command{
		Use:     "handoff --to NAME --topic TOPIC",
		Short:   "Hand your job, the state of your checkout and your open tasks to another agent",
		Example: `  fleet handoff --as api --to api-2 --topic refunds --goal "Partial refunds" --state "API done" --next "Write the docs"`,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if file != "" {
				if in.Body, err = input.Text(a.stdin, file, "a handoff", protocol.MaxBody); err != nil {
					return err
				}
			}
			return show(a, view.HandedOff)(a.Handoff(cmd.Context(), in))
		},
	}
	cmd.Flags().StringVar(&in.To, "to", "", "the `NAME` of the agent that takes over")
	cmd.Flags().StringVar(&in.Topic, "topic", "", "a short `TOPIC` for the file's name")
	cmd.Flags().StringVar(&in.Goal, "goal", "", "`TEXT`: what done looks like")
	cmd.Flags().StringVar(&in.State, "state", "", "`TEXT`: what works and what does not")
	cmd.Flags().StringVar(&in.Decisions, "decisions", "", "`TEXT`: what was decided, and why")
	cmd.Flags().StringVar(&in.Next, "next", "", "`TEXT`: the next steps")
	cmd.Flags().StringVar(&in.Where, "where", "", "`TEXT`: the files and places that matter")
	cmd.Flags().StringVar(&file, "body-file", "", "read the whole description from `FILE` (- for standard input)")
	keyFlag(cmd, &in.Key)
	required(cmd, "to", "topic")
	completeFlag(cmd, "to", a.completeAgents)
	return cmd
}
