package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) spawnCommand() *cobra.Command {
	var in ops.SpawnInput
	var promptFile string
	cmd := &cobra.Command{
		Use:   "spawn NAME --prompt TEXT",
		Short: "Start a supervised agent on any of your machines",
		Example: `  fleet spawn refunds --prompt "Add refunds. Done = tests pass"
  fleet spawn audit --repo shop --kind read --tool codex --on desktop --prompt-file audit.md`,
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Repo, "repo", "", "the repository's `NAME` (default: the only one, else the one that you are in)")
	flags.StringVar(&in.Prompt, "prompt", "", "the task, as `TEXT`")
	flags.StringVar(&promptFile, "prompt-file", "", "read the task from `FILE`, or from standard input for -")
	flags.StringVar((*string)(&in.Kind), "kind", "", "the `KIND`: write (default), read or review")
	flags.StringVar(&in.Tool, "tool", "", "the `TOOL`: claude-code, codex or an ACP agent's name")
	modelFlags(cmd, &in.Model, &in.Effort)
	flags.StringVar(&in.Profile, "profile", "", "take the tool, model and effort from the settings profiles.`NAME`.*")
	flags.StringVar(&in.On, "on", "", "the `MACHINE` (default: one that fits and has room)")
	flags.StringArrayVar(&in.Paths, "paths", nil, "tell it to keep to `GLOB`; can be repeated")
	flags.StringArrayVar(&in.After, "after", nil, "start once the task `NAME` is done; can be repeated")
	flags.StringVar(&in.Size, "size", "", "the `SIZE`: s, m or l")
	keyFlag(cmd, &in.Key)
	completeFlag(cmd, "kind", wordsOf(state.Kinds))
	completeFlag(cmd, "after", a.completeTasks)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if flags.Changed("prompt") == flags.Changed("prompt-file") {
			return errors.New("give the task with either --prompt TEXT or --prompt-file FILE")
		}
		in.Name = args[0]
		if flags.Changed("prompt-file") {
			if in.Prompt, err = input.Text(a.stdin, promptFile, "a prompt", tasks.MaxPrompt); err != nil {
				return err
			}
		}
		return show(a, view.Task)(a.Spawn(cmd.Context(), in))
	}
	return cmd
}
