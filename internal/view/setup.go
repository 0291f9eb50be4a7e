package view

import (
	"io"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/setup"
	"github.com/fleetfs/fleet/protocol"
)

// SetUp shows what happened to each file, and what is left for the user.
func SetUp(w io.Writer, result ops.SetUp) {
	done := map[setup.Action]string{setup.Create: "created", setup.Update: "updated", setup.Delete: "deleted"}
	for _, change := range result.Changes {
		verb, what := done[change.Action], change.Holds
		if result.DryRun {
			verb = "would " + string(change.Action)
		}
		switch {
		case change.Action == setup.Keep && result.Remove:
			verb, what = "unchanged", "nothing of fleet's"
		case change.Action == setup.Keep:
			verb = "unchanged"
		case change.Action == setup.Update && result.Remove:
			what = "without " + what
		}
		Printf(w, "%-12s  %s (%s)\n", verb, Line(change.Path), Line(what))
	}
	if len(result.ToDo) > 0 {
		write(w, "\nLeft for you:\n")
	}
	for _, step := range result.ToDo {
		write(w, "- ", Line(step), "\n")
	}
}

// Waking shows how an agent is woken.
func Waking(w io.Writer, waking ops.Waking) {
	Printf(w, "%s: %s\n", waking.Name, Line(wakeMark(waking.Wake)))
	if waking.Command != "" {
		Printf(w, "command: %s\n", Line(waking.Command))
	}
	Printf(w, "wake-ups since a person last spoke: %d of %d\n", waking.InARow, waking.Limit)
	if waking.Failure != "" {
		Printf(w, "the last attempt failed: %s\n", Line(waking.Failure))
	}
}

func wakeMark(wake protocol.Wake) string {
	switch wake {
	case protocol.WakeNone:
		return "cannot be woken"
	case protocol.WakeWatch:
		return "listening"
	case protocol.WakePaused:
		return "wake-ups paused for a person"
	case protocol.WakeUnanswered:
		return "does not wake"
	default:
		return "wakes by " + string(wake)
	}
}
