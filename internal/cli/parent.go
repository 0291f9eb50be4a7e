package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/suggest"
)

const firstSteps = `  fleet init shop               # make a fleet
  fleet setup claude            # or codex: mail reaches the agents that you run
  fleet invite                  # pair another machine
  fleet repo add ~/src/shop     # let fleet run agents in a repository
  fleet lead start
  fleet chat "add CSV export"
  fleet needs                   # what waits on you; see also tasks, train and who`

// welcome is what `fleet` alone says. The full help takes two screens.
func welcome(cmd *cobra.Command, _ []string) error {
	cmd.PrintErrf("%s.\n\n%s\n\n`fleet --help` lists every command.\n", cmd.Short, firstSteps)
	return exitFailure
}

// overviews are the children that only show things, best first.
var overviews = []string{"list", "status", "show"}

// parent makes a command that holds others, and fails on an unknown one. By
// itself it runs its overview, if it has one.
func parent(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.Args = cobra.ArbitraryArgs
	for _, name := range overviews {
		if i := slices.IndexFunc(children, func(child *cobra.Command) bool { return child.Name() == name }); i >= 0 {
			cmd.Flags().AddFlagSet(children[i].Flags())
			return withDefault(cmd, children[i].RunE)
		}
	}
	return withDefault(cmd, func(cmd *cobra.Command, _ []string) error {
		cmd.SetOut(cmd.ErrOrStderr())
		_ = cmd.Help()
		return exitFailure
	})
}

// withDefault gives a parent something to do when no child is named.
func withDefault(cmd *cobra.Command, run func(*cobra.Command, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return unknownCommand(cmd, args[0])
		}
		return run(cmd, args)
	}
	return cmd
}

// otherWords are what other programs call our commands. Spelling would suggest
// `logs` for ls, and `lead` for leave.
var otherWords = map[string]string{
	"ls": "`fleet who`, or `fleet tasks`", "list": "`fleet who`, or `fleet tasks`", "agents": "`fleet who`", "ps": "`fleet tasks`",
	"start": "`fleet up`, or `fleet lead start`", "run": "`fleet spawn`", "kill": "`fleet stop`", "rm": "`fleet clean`",
	"leave": "`fleet status offline`", "merge": "`fleet train add`", "mail": "`fleet inbox`",
}

func unknownCommand(parent *cobra.Command, typed string) error {
	var names []string
	for _, child := range parent.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	advice := suggest.Among(typed, names)
	if ours := otherWords[typed]; !parent.HasParent() && ours != "" {
		advice = "did you mean " + ours + "?"
	} else if !parent.HasParent() && advice == suggest.List(names) {
		advice = "`fleet --help` lists them"
	}
	return fmt.Errorf("unknown command %.60q: %s", typed, advice)
}
