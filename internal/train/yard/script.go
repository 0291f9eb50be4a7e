package yard

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
)

// strictly returns the command for a check that fails when any of its commands
// does. A shell's -e overlooks a pipe, and a line such as `a && b` or `! a`.
func strictly(ctx context.Context, script string) *exec.Cmd {
	shell := []string{git.Bash(ctx), "-o", "pipefail"}
	if _, err := exec.LookPath(shell[0]); err != nil {
		shell = []string{"sh"}
	}
	const guard = "fleet_status=$?; [ $fleet_status = 0 ] || exit $fleet_status\n"
	var guarded, command string
	for line := range strings.Lines(script) {
		// The shell itself says where a command ends, except in a here-document.
		command += line
		if strings.HasSuffix(line, "\n") && !strings.HasSuffix(line, "\\\n") && !strings.Contains(command, "<<") &&
			exec.CommandContext(ctx, shell[0], "-nc", command).Run() == nil {
			guarded, command = guarded+command+guard, ""
		}
	}
	return exec.Command(shell[0], slices.Concat(shell[1:], []string{"-ec", guarded + command})...)
}
