package view

import (
	"cmp"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// Lead says where the lead stands.
func Lead(w io.Writer, l ops.Lead) {
	if l.State == ops.NoLead {
		write(w, "no lead: start one with `fleet lead start`\n")
		return
	}
	Printf(w, "%s: %s on %s", Line(string(l.Role)), Line(string(l.State)), Line(l.Machine))
	if l.Reason != "" {
		Printf(w, " (%s)", Line(l.Reason))
	}
	Printf(w, "\nepoch %d, %s", l.Epoch, Line(strings.TrimSpace(l.Tool+" "+l.Model)))
	if l.Repo != "" {
		write(w, ", in ", Line(l.Repo))
	}
	Printf(w, "; %s open", Count(l.OpenOrders, "order"))
	if l.TurnsInARow > 0 {
		Printf(w, "; %s since you spoke", Count(l.TurnsInARow, "turn"))
	}
	write(w, "\n")
	if len(l.WaitsOnYou) > 0 {
		write(w, WaitsOnYou(l), "; see `fleet needs`\n")
	}
	for _, gate := range l.Running {
		Printf(w, "running on %s: %.80q; `fleet deny %.8s` stops it\n", Line(gate.Machine), gate.Line, Line(gate.ID))
	}
}

// WaitsOnYou sums up in a line what the lead waits on the person for, or is "".
func WaitsOnYou(l ops.Lead) string {
	var parts []string
	for _, kind := range []state.NeedKind{state.Question, lead.Approval, lead.Secret, lead.Confirmation, lead.Nudge} {
		n := 0
		for _, need := range l.WaitsOnYou {
			if need.Kind == kind {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, Count(n, string(kind)))
		}
	}
	if l.Paused {
		parts = append(parts, "a word, as it has paused")
	}
	if len(parts) == 0 {
		return ""
	}
	return "the lead waits on you: " + strings.Join(parts, ", ")
}

// Said confirms a message.
func Said(w io.Writer, m ops.ChatMessage) {
	Printf(w, "sent %s\n", m.ID)
}

// Chat shows messages. Each one's text is indented, so that none can pass for another.
func Chat(w io.Writer, messages []ops.ChatMessage) {
	for _, m := range messages {
		speaker := map[state.Voice]string{state.PersonVoice: "you", state.LeadVoice: "lead", state.NoticeVoice: "fleet"}[m.Voice]
		Printf(w, "%s  %s", cmp.Or(speaker, m.By+" (input, not you)"), clock(m.Created))
		if m.Order != "" && m.Voice != state.LeadVoice {
			write(w, "  about ", Line(m.Order))
		}
		text := m.Text
		if m.Waits {
			write(w, "  [waits on you]")
		} else if m.Settled {
			text, _ = lead.Announced(m.Message)
			write(w, "  [no longer waits]")
		}
		write(w, "\n")
		indent(w, text)
		if m.Partial {
			write(w, "  [the rest is on its way]\n")
		}
		for _, attachment := range m.Attachments {
			write(w, "  attached: ", Line(attachment.Path), "\n")
		}
	}
}
