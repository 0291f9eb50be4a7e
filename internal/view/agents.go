package view

import (
	"io"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/protocol"
)

// Joined confirms a join.
func Joined(w io.Writer, joined ops.Joined) {
	Printf(w, "joined as %s on %s. unread: %d\n", joined.Name, Line(joined.Machine), joined.Unread)
}

// Status shows an agent's status.
func Status(w io.Writer, card protocol.Card) {
	write(w, card.Name, ": ", Line(string(card.Status)))
	if card.Task != "" {
		write(w, " (", Line(card.Task), ")")
	}
	write(w, "\n")
}

// Who shows the agents. Scripts read its columns, so what we know beyond them
// goes in brackets at the end.
func Who(w io.Writer, members []ops.Member) {
	table(w, members, "", []string{"NAME", "STATUS", "SEEN", "UNREAD", "TOOL", "MACHINE", "ROLE / TASK"}, func(member ops.Member) []string {
		name, doing := member.Name, member.Role
		if member.Orchestrator {
			name += "*"
		}
		if member.Task != "" {
			doing = strings.TrimSpace(doing + " / " + member.Task)
		}
		if marks := MemberMarks(member); len(marks) > 0 {
			doing = strings.TrimSpace(doing + " [" + strings.Join(marks, ", ") + "]")
		} else if strings.HasSuffix(doing, "]") {
			doing += " []" // the last brackets are always ours
		}
		return []string{
			name, string(member.Status), Age(member.LastSeen.Time()), strconv.Itoa(member.Unread), member.Tool, member.Machine, doing,
		}
	})
}

// MemberMarks adds to what a card says: whether it can be believed, and how its agent is woken.
func MemberMarks(member ops.Member) (marks []string) {
	if member.Removed {
		marks = append(marks, "removed")
	} else if member.Unreachable {
		marks = append(marks, "unreachable")
	}
	if member.Stale {
		marks = append(marks, "stale")
	}
	if member.Wake != protocol.WakeNone || member.Status != protocol.Offline && !member.Unreachable {
		marks = append(marks, wakeMark(member.Wake))
	}
	return marks
}

// Briefing shows a worker's instructions.
func Briefing(w io.Writer, briefing ops.Briefing) { write(w, Block(briefing.Text)) }
