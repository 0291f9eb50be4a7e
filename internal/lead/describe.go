package lead

import (
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// DescribeGate returns all that a person approves, one field to a line. A text
// with a line break or a hidden character is quoted, so it cannot pass for a field.
func DescribeGate(gate *state.Gate) string {
	var lines []string
	for _, field := range [][2]string{
		{"command", gate.Line}, {"directory", gate.Dir}, {"machine", gate.Machine}, {"class", string(gate.Class)}, {"reason", gate.Reason},
		{"secrets", strings.Join(gate.Secrets, " ")}, {"in files", strings.Join(gate.SecretFiles, " ")},
	} {
		if field[1] != "" {
			lines = append(lines, fmt.Sprintf("%-10s %s", field[0]+":", exactly(field[1])))
		}
	}
	if gate.State == state.GateWaiting && gate.Detail != "" {
		lines = append(lines, "not run:   "+exactly(gate.Detail))
	}
	return strings.Join(lines, "\n")
}

func exactly(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.HasPrefix(text, `"`) {
		return fmt.Sprintf("%+q", text)
	}
	return text
}

func describeSecret(step state.SecretStep) string {
	return fmt.Sprintf("%s is needed on %s: %s", step.Name, step.Machine, step.Wanted)
}

// HowToAnswer returns the commands with which a person settles a need.
func HowToAnswer(kind state.NeedKind, id string) string {
	short := id[:min(len(id), 8)]
	switch kind {
	case Approval:
		return "fleet approve " + short + ", or fleet deny " + short
	case Secret:
		return "fleet secret set " + short + ", or fleet deny " + short
	case InTerminal:
		return "answer it in that agent's own terminal"
	case BlockedTrain:
		return "fleet train wait, once that is mended"
	case Confirmation:
		return "fleet answer " + short + " yes|no"
	case state.Permission, state.Plan:
		return "fleet answer " + id + " allow|deny"
	default:
		return "fleet answer " + short + " TEXT"
	}
}

// HowToSettle is HowToAnswer, by its number for a question that has one.
func HowToSettle(need state.Need) string {
	if need.Number > 0 {
		return fmt.Sprintf("fleet answer %d rec|go|nvm|TEXT", need.Number)
	}
	return HowToAnswer(need.Kind, need.ID)
}
