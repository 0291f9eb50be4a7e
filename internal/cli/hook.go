package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/hook"
	"github.com/fleetfs/fleet/internal/view"
)

// exitRewake is the code with which a background hook starts a turn in Claude Code.
const exitRewake exitCode = 2

func (a *app) hookCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:     "hook",
		Short:   "Handle a Claude Code or Codex event on standard input (`fleet setup` wires it)",
		Example: `  echo '{"hook_event_name":"PostToolUse","session_id":"ID"}' | fleet hook`,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !wait {
				a.hook()
				return nil
			}
			ctx, cancel := new(span).wait(cmd)
			defer cancel()
			rewake, err := hook.Wait(ctx, a.stdin, flushing{a})
			if err != nil {
				a.note(err.Error())
			} else if rewake != "" {
				view.Printf(a.stderr, "%s\n", rewake)
				return exitRewake
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "stay in the background, and wake the conversation when mail comes")
	return cmd
}

// hook never fails, since that could block the user's turn.
func (a *app) hook() {
	if err := hook.Run(a.stdin, flushing{a}); err != nil {
		a.note(err.Error())
	}
}

// flushing writes to standard output at once.
type flushing struct{ *app }

func (f flushing) Write(data []byte) (int, error) {
	n, _ := f.out.Write(data) // Flush returns the same error
	return n, f.out.Flush()
}
