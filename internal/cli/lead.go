package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) leadCommand() *cobra.Command {
	var stop ops.Keyed
	stopCommand := &cobra.Command{
		Use:     "stop",
		Short:   "Stop the lead; its agents and the train carry on",
		Example: "  fleet lead stop",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return show(a, view.Lead)(a.StopLead(cmd.Context(), stop)) },
	}
	keyFlag(stopCommand, &stop.Key)
	return parent(&cobra.Command{
		Use:     "lead",
		Short:   "Start or stop the agent that plans work and gets it merged",
		Example: "  fleet lead start\n  fleet chat \"add CSV export\"",
	},
		a.leadStartCommand(), stopCommand,
		&cobra.Command{
			Use:     "status",
			Short:   "Say where the lead stands",
			Example: "  fleet lead status",
			Args:    arguments(0, 0),
			RunE:    func(*cobra.Command, []string) error { return show(a, view.Lead)(a.LeadStatus()) },
		})
}

func (a *app) leadStartCommand() *cobra.Command {
	var in ops.StartLeadInput
	var operator bool
	cmd := &cobra.Command{
		Use:     "start",
		Short:   "Start the lead, or replace it with one on this machine",
		Args:    arguments(0, 0),
		Example: "  fleet lead start\n  fleet lead start --repo shop --tool codex --on desktop --fresh",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("operator") {
				in.Operator = &operator
			}
			if err := show(a, view.Lead)(a.StartLead(cmd.Context(), in)); err != nil {
				return err
			}
			return a.offerKey()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Repo, "repo", "", "the `REPOSITORY` (default: as before, else the only one, else this one)")
	flags.StringVar(&in.Tool, "tool", "", "the coding `TOOL` that runs it")
	modelFlags(cmd, &in.Model, &in.Effort)
	flags.StringVar(&in.ProfileName, "profile", "", "take tool, model and effort from the profile `NAME`")
	flags.StringVar(&in.On, "on", "", "the `MACHINE` (default: this one, if it fits)")
	flags.BoolVar(&in.Fresh, "fresh", false, "begin a blank conversation; orders, agents and the chat stay")
	flags.BoolVar(&operator, "operator", false, "work over any repository, with no train, and ask before each act (default: as before; --operator=false ends that)")
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) ordersCommand() *cobra.Command {
	var in ops.TasksInput
	cmd := &cobra.Command{
		Use:     "orders [NAME...]",
		Short:   "List what the lead has taken on",
		Example: "  fleet orders\n  fleet steer csv-export \"Use semicolons\"",
		Args:    arguments(0, -1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Names = args
			return show(a, view.Orders)(a.Orders(in))
		},
	}
	cmd.Flags().BoolVar(&in.All, "all", false, "include those that were closed long ago")
	return cmd
}
