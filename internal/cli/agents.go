package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init TOPIC|PATH",
		Short:   "Create a fleet, under the root or at a path",
		Example: "  fleet init shop\n  fleet init ./shared/shop",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, view.Initialised)(a.Init(append(args, "")[0]))
		},
	}
}

func (a *app) fleetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "fleets",
		Short:   "List the fleets under the root",
		Example: "  fleet fleets",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Fleets)(a.Fleets()) },
	}
}

func (a *app) joinCommand() *cobra.Command {
	var in ops.JoinInput
	cmd := &cobra.Command{
		Use:     "join",
		Short:   "Get a card and an inbox; without --as, your name is ROLE-MACHINE",
		Example: "  fleet join --as orch --orchestrator\n  fleet join --role api --tool codex",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			in.Resign = cmd.Flags().Changed("orchestrator") && !in.Orchestrator
			return show(a, view.Joined)(a.Join(in))
		},
	}
	cmd.Flags().StringVar(&in.Role, "role", "", "what you do, as `TEXT`")
	cmd.Flags().StringVar(&in.Tool, "tool", "", "the `TOOL` that you run in, such as claude-code or codex")
	cmd.Flags().BoolVar(&in.Orchestrator, "orchestrator", false, "be the one agent that may start others; --orchestrator=false gives the role up")
	cmd.Flags().BoolVar(&in.Force, "force", false, "take over a name that is in use, or the orchestrator's role")
	return cmd
}

func (a *app) whoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "who",
		Short:   "List the agents; * marks the orchestrator",
		Example: "  fleet who",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Who)(a.Who()) },
	}
}

func (a *app) statusCommand() *cobra.Command {
	var in ops.StatusInput
	cmd := &cobra.Command{
		Use:               "status idle|busy|blocked|offline",
		Short:             "Say what you are doing",
		Example:           `  fleet status --as api busy --task "refund endpoint"`,
		Args:              arguments(0, 1),
		ValidArgsFunction: complete(wordsOf(protocol.Statuses)),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("an agent says what it is doing with `fleet status idle|busy|blocked|offline`; to see how things stand, run `fleet top`, `fleet who` or `fleet tasks`")
			}
			in.Status = protocol.Status(args[0])
			return show(a, view.Status)(a.Status(in))
		},
	}
	cmd.Flags().StringVar(&in.Task, "task", "", "what you are busy with or blocked on, as `TEXT`")
	keyFlag(cmd, &in.Key)
	return cmd
}

func (a *app) briefCommand() *cobra.Command {
	var in ops.BriefInput
	cmd := &cobra.Command{
		Use:     "brief --worker NAME",
		Short:   "Print the closing part of a new worker's first prompt (orchestrator only)",
		Example: `  fleet brief --as orch --worker api --role "payments API" --tool codex`,
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Briefing)(a.Brief(in)) },
	}
	cmd.Flags().StringVar(&in.Worker, "worker", "", "the new worker's `NAME`")
	cmd.Flags().StringVar(&in.Role, "role", "", "what it will do, as `TEXT`")
	cmd.Flags().StringVar(&in.Tool, "tool", "", "the `TOOL` that it will run in")
	cmd.Flags().BoolVar(&in.Force, "force", false, "give it a name that is taken")
	required(cmd, "worker")
	return cmd
}
