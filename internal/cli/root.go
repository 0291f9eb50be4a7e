package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet"
)

// A command is built only when it may be the one that runs: building them all
// would cost every call a share of its 2 ms.
type command struct {
	name  string
	build func(*app) *cobra.Command
}

type group struct {
	title    string
	commands []command
}

func groups() []group {
	return []group{
		{"Fleets and agents", []command{
			{"init", (*app).initCommand},
			{"fleets", (*app).fleetsCommand},
			{"join", (*app).joinCommand},
			{"who", (*app).whoCommand},
			{"status", (*app).statusCommand},
			{"brief", (*app).briefCommand},
			{"top", (*app).topCommand},
		}},
		{"Mail", []command{
			{"send", (*app).sendCommand},
			{"inbox", (*app).inboxCommand},
			{"read", (*app).readCommand},
			{"reply", (*app).replyCommand},
			{"done", (*app).doneCommand},
			{"watch", (*app).watchCommand},
			{"sent", (*app).sentCommand},
			{"thread", (*app).threadCommand},
			{"search", (*app).searchCommand},
			{"context", (*app).contextCommand},
			{"handoff", (*app).handoffCommand},
		}},
		{"Claims", []command{
			{"claim", (*app).claimCommand},
			{"release", (*app).releaseCommand},
			{"claims", (*app).claimsCommand},
		}},
		{"The lead", []command{
			{"ui", (*app).uiCommand},
			{"lead", (*app).leadCommand},
			{"chat", (*app).chatCommand},
			{"orders", (*app).ordersCommand},
			{"decisions", (*app).decisionsCommand},
			{"checklist", (*app).checklistCommand},
			{"memo", (*app).memoCommand},
			{"approve", (*app).approveCommand},
			{"deny", (*app).denyCommand},
			{"key", (*app).keyCommand},
			{"secret", (*app).secretCommand},
		}},
		{"Supervised agents", []command{
			{"repo", (*app).repoCommand},
			{"spawn", (*app).spawnCommand},
			{"tasks", (*app).tasksCommand},
			{"logs", (*app).logsCommand},
			{"wait", (*app).waitCommand},
			{"steer", (*app).steerCommand},
			{"steers", (*app).steersCommand},
			{"needs", (*app).needsCommand},
			{"answer", (*app).answerCommand},
			{"stop", (*app).stopCommand},
			{"resume", (*app).resumeCommand},
			{"switch", (*app).switchCommand},
			{"usage", (*app).usageCommand},
			{"clean", (*app).cleanCommand},
			{"train", (*app).trainCommand},
		}},
		{"Standing agents", []command{
			{"author", (*app).authorCommand},
			{"standing", (*app).standingCommand},
		}},
		{"What agents are told", []command{
			{"prompts", (*app).promptsCommand},
			{"instructions", (*app).instructionsCommand},
			{"memory", (*app).memoryCommand},
		}},
		{"Sync between machines", []command{
			{"up", (*app).upCommand},
			{"down", (*app).downCommand},
			{"invite", (*app).inviteCommand},
			{"pair", (*app).pairCommand},
			{"machines", (*app).machinesCommand},
			{"restore", (*app).restoreCommand},
			{"service", (*app).serviceCommand},
		}},
		{"This machine", []command{
			{"setup", (*app).setupCommand},
			{"wake", (*app).wakeCommand},
			{"hook", (*app).hookCommand},
			{"skill", (*app).skillCommand},
			{"mcp", (*app).mcpCommand},
			{"config", (*app).configCommand},
			{"doctor", (*app).doctorCommand},
			{"version", (*app).versionCommand},
		}},
	}
}

func init() { cobra.EnableCommandSorting = false }

// Commands returns every command, for what is generated from them.
func Commands() *cobra.Command { return new(app).root(nil) }

func (a *app) root(args []string) *cobra.Command {
	root := withDefault(parent(&cobra.Command{
		Use:           "fleet",
		Short:         "Coding agents on several machines, working as a team through one synced folder",
		Example:       firstSteps,
		SilenceErrors: true,
		SilenceUsage:  true,
	}), welcome)
	flags := root.PersistentFlags()
	flags.StringVar(&a.As, "as", "", "act as the agent `NAME` (default $FLEET_AS, or as this conversation joined)")
	flags.StringVar(&a.Topic, "fleet", "", "use the fleet `TOPIC` under $FLEET_ROOT or ~/fleet")
	flags.StringVar(&a.Dir, "dir", "", "use the fleet at `PATH` (default $FLEET_DIR)")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	completeFlag(root, "as", a.completeAgents)
	completeFlag(root, "fleet", completeTopics)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if typed := cmd.Flags().Args(); cmd.HasSubCommands() && !strings.Contains(cmd.Use, " ") && len(typed) > 0 {
			return unknownCommand(cmd, typed[0]) // which is why the flag is unknown
		}
		if strings.Contains(cmd.Use, "TEXT") && !strings.Contains(cmd.Use, "--") && strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w; put -- before text that starts with a dash, or see `%s --help`", err, cmd.CommandPath())
		}
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})

	all := groups()
	for _, group := range all {
		if i := slices.IndexFunc(group.commands, func(c command) bool { return len(args) > 0 && c.name == args[0] }); i >= 0 {
			root.CompletionOptions.DisableDefaultCmd = true
			root.AddCommand(group.commands[i].build(a))
			return root
		}
	}
	root.Version = fleet.Version // with no template: one would keep the linker from dropping unused methods
	for _, group := range all {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			cmd := command.build(a)
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}
