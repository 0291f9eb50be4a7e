package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) standingCommand() *cobra.Command {
	return parent(&cobra.Command{
		Use:     "standing",
		Short:   "List and direct the agents that run on triggers",
		Example: "  fleet standing list\n  fleet standing run release-log \"What shipped?\" --wait",
	}, &cobra.Command{
		Use:     "list",
		Short:   "List standing agents, with their spending and their runs",
		Example: "  fleet standing list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.StandingAgents)(a.StandingAgents()) },
	}, &cobra.Command{
		Use:     "show NAME",
		Short:   "Print an agent's Definition, state and memory",
		Example: "  fleet standing show release-log",
		Args:    arguments(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return show(a, view.StandingDetail)(a.Standing(args[0])) },
	},
		a.standingActivityCommand(), a.standingRunCommand(),
		a.modeCommand("pause", state.Paused, "Start no more runs; events wait"),
		a.modeCommand("resume", state.Active, "Start runs again, or finish installing"),
		a.modeCommand("kill", state.Killed, "Stop an agent, and its run, for good"),
		a.modeCommand("delete", state.Deleted, "Remove a killed agent, with its memory and grants"),
	)
}

func (a *app) standingActivityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "activity NAME",
		Short:   "List an agent's runs",
		Example: "  fleet standing activity release-log",
		Args:    arguments(1, 1),
	}
	last := cmd.Flags().Int("last", 30, "list the last `N`, or all for 0")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return show(a, view.StandingRuns)(a.StandingActivity(args[0], *last))
	}
	return cmd
}

func (a *app) standingRunCommand() *cobra.Command {
	var in ops.RunStandingInput
	cmd := &cobra.Command{
		Use:     "run NAME [MESSAGE]",
		Short:   "Run an agent now, with a message or as its schedule would",
		Args:    arguments(1, 2),
		Example: "  fleet standing run morning-summary\n  fleet standing run release-log \"What shipped?\" --wait",
	}
	wait := cmd.Flags().Bool("wait", false, "print its answer, and exit 0 only if the run succeeds")
	keyFlag(cmd, &in.Key)
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Name, in.Text = args[0], strings.Join(args[1:], "")
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		run, err := a.RunStanding(ctx, in)
		if err == nil && (*wait || timeout.given) {
			run, err = a.AwaitRun(ctx, run.ID)
		}
		if err = show(a, view.StandingRun)(run, err); err == nil && run.State == state.Failed {
			return exitFailure
		}
		return err
	}
	return cmd
}

func (a *app) modeCommand(verb string, mode state.Mode, short string) *cobra.Command {
	in := ops.SetStandingInput{Mode: mode}
	cmd := &cobra.Command{
		Use:     verb + " NAME",
		Short:   short,
		Example: "  fleet standing " + verb + " release-log",
		Args:    arguments(1, 1),
	}
	keyFlag(cmd, &in.Key)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Name = args[0]
		agent, err := a.SetStanding(cmd.Context(), in)
		if err = show(a, view.StandingAgent)(agent, err); err == nil && mode == state.Active && len(agent.Missing) > 0 {
			return exitFailure
		}
		return err
	}
	return cmd
}
