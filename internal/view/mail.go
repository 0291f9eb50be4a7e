package view

import (
	"io"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/protocol"
)

const noUnread = "no unread messages\n"

// NoNewMail ends a wait for mail that timed out.
const NoNewMail = "no new messages (timeout)\n"

// Sent confirms a send.
func Sent(w io.Writer, sent fleetfs.Sent) {
	Printf(w, "sent %s (%s) to %s\n", sent.ID, sent.Type, strings.Join(sent.To, ", "))
}

// HandedOff confirms a handoff.
func HandedOff(w io.Writer, result fleetfs.HandedOff) {
	Sent(w, result.Sent)
	Printf(w, "wrote %s\n", result.Path)
	if len(result.Passed) > 0 {
		Printf(w, "passed on %s\n", strings.Join(result.Passed, ", "))
	}
}

func headline(w io.Writer, m *protocol.Message) {
	write(w, Line(m.ID), "  ", Line(string(m.Type)), "  from ", m.From, ": ", Line(m.Subject), "\n")
}

// BriefInbox shows one line for each message.
func BriefInbox(w io.Writer, letters []ops.Letter) {
	if len(letters) == 0 {
		write(w, noUnread)
	}
	for i := range letters {
		headline(w, &letters[i].Message)
	}
}

// Inbox shows unread mail.
func Inbox(w io.Writer, letters []ops.Letter) {
	if len(letters) == 0 {
		write(w, noUnread)
	}
	Letters(w, letters)
}

// longestListed keeps one sender from filling its reader's context.
const longestListed = 8 << 10

// Letters shows messages, and only the start of a long one.
func Letters(w io.Writer, letters []ops.Letter) { showLetters(w, letters, longestListed) }

// WholeLetters shows the messages that a reader asked for by id.
func WholeLetters(w io.Writer, letters []ops.Letter) { showLetters(w, letters, protocol.MaxMessage) }

func showLetters(w io.Writer, letters []ops.Letter, longest int) {
	for i := range letters {
		if i > 0 {
			write(w, "\n")
		}
		letter(w, &letters[i], longest)
	}
}

func letter(w io.Writer, l *ops.Letter, longest int) {
	headline(w, &l.Message)
	write(w, "  to ", Line(l.To), ", ", Line(string(l.Created)))
	if l.Priority != protocol.Normal {
		write(w, ", priority ", Line(string(l.Priority)))
	}
	if l.ReplyTo != "" {
		write(w, ", reply to ", Line(l.ReplyTo))
	}
	if l.Via != "" {
		write(w, ", handed on by ", Line(l.Via))
	}
	if l.Unverified {
		write(w, ", unverified")
	}
	if l.Handled {
		write(w, ", handled")
	}
	write(w, "\n")
	for _, attachment := range l.Attachments {
		Printf(w, "  attached: %s\n", attachment)
	}
	for _, path := range l.Pending {
		Printf(w, "  %s is on its way; wait for it with: fleet context get --wait %[1]s\n", path)
	}
	if len(l.Body) <= longest {
		Quote(w, l.Body)
		return
	}
	Quote(w, strings.ToValidUTF8(l.Body[:longest], ""))
	Printf(w, "  cut at %s of %d KiB; see all of it with: fleet read %s\n", protocol.Size(longest), len(l.Body)>>10, Line(l.ID))
}

// Handled confirms what was marked done, and names what was not.
func Handled(w io.Writer, result ops.Handled) {
	const mostNamed = 20
	for _, id := range result.Done {
		write(w, "done ", Line(id), "\n")
	}
	switch named := result.Left[:min(len(result.Left), mostNamed)]; {
	case len(named) < len(result.Left):
		Printf(w, "left %d unread, not yet shown by inbox or read: %s and more\n", len(result.Left), Line(strings.Join(named, ", ")))
	case len(named) > 0:
		Printf(w, "left %d unread, not yet shown by inbox or read: %s\n", len(named), Line(strings.Join(named, ", ")))
	case len(result.Done) == 0:
		write(w, noUnread)
	}
}

// Arrival announces one message that a watch found.
func Arrival(w io.Writer, arrival ops.Arrival) {
	Printf(w, "new message %s (%s) from %s: %s\n", Line(arrival.ID), Line(string(arrival.Type)), arrival.From, Line(arrival.Subject))
}

// SentMessages shows how far each message has got.
func SentMessages(w io.Writer, sent []ops.SentMessage) {
	if len(sent) == 0 {
		write(w, "no messages\n")
	}
	for _, message := range sent {
		states := make([]string, len(message.Recipients))
		for i, recipient := range message.Recipients {
			states[i] = recipient.Name + " (" + string(recipient.State) + ")"
		}
		Printf(w, "%s  %s  to %s: %s\n", Line(message.ID), Line(string(message.Type)), strings.Join(states, ", "), Line(message.Subject))
	}
}

// Hits shows what a search found.
func Hits(w io.Writer, hits []ops.Hit) {
	if len(hits) == 0 {
		write(w, "no matches\n")
	}
	for _, hit := range hits {
		if hit.Path != "" {
			write(w, Line(hit.Path), "\n")
		} else {
			Printf(w, "%s  %s  from %s to %s: %s\n", Line(hit.ID), Line(string(hit.Type)), hit.From, Line(hit.To), Line(hit.Subject))
		}
		Quote(w, hit.Excerpt)
	}
}
