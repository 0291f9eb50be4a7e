package tasks

import (
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// EndsTranscript reports whether the last entry in a stretch of a transcript is
// the node's word that the task has ended. An entry is `DATE TIME WHO: TEXT`, and
// its later lines are indented.
func EndsTranscript(text string) (ended bool) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); line[0] != ' ' {
			ended = len(words) > 3 && words[2] == "node:" && state.Phase(strings.TrimSuffix(words[3], ":")).Closed()
		}
	}
	return ended
}
