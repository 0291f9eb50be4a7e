package wake

import (
	"context"
	"os/exec"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/protocol"
)

// Serve runs the agent's wake command whenever that is due, until the command
// is removed, the fleet is, or ctx ends.
func Serve(ctx context.Context, agent *fleetfs.Agent) {
	var command Command
	w := &waker{agent: agent, way: protocol.WakeCommand}
	w.duty = func() (onDuty, dismissed bool) {
		var set bool
		command, set = CommandOf(agent)
		card, err := agent.Fleet().Card(agent.Name())
		// A conversation that closed is worth waking: the command may reopen it.
		member := conversation.Member{Card: card, Tie: conversation.TieOf(agent.Fleet(), agent.Name())}
		return card.Machine == home.Machine() && !member.SignedOff(), !set || err != nil
	}
	w.ring = func(ctx context.Context, text string) error {
		return runRinger(ctx, func(ctx context.Context) *exec.Cmd {
			cmd := proc.Shell(ctx, command.Line)
			cmd.Dir, cmd.Stdin = command.Dir, strings.NewReader(text+"\n")
			cmd.Env = append(cmd.Environ(), "FLEET_WAKE_TEXT="+text, "FLEET_AS="+agent.Name(), "FLEET_DIR="+agent.Fleet().Dir())
			return cmd
		})
	}
	w.run(ctx)
}
