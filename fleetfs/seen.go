package fleetfs

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

const maxSeenFile = 64 << 20

// seen/NAME.txt lists the unread mail that NAME has been shown. It is a hint:
// without it, DoneAll handles less and senders see "sent" for "seen".
func seenPath(agent string) string { return seenDir + "/" + agent + ".txt" }

// Seen returns the files of the unread mail that an agent has been shown.
func (f *Fleet) Seen(agent string) map[protocol.MessageName]bool {
	data, err := f.ReadFile(seenPath(agent), maxSeenFile)
	f.reportUnreadable(seenPath(agent), err, "remove it")
	text := protocol.Text(data)
	seen := make(map[protocol.MessageName]bool, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		seen[protocol.MessageName(strings.TrimSuffix(line, "\n"))] = true
	}
	return seen
}

// MarkSeen notes that the agent has been shown some of its mail. Call it once
// the text has really been shown.
func (a *Agent) MarkSeen(shown []Mail) error {
	var names []protocol.MessageName
	for _, mail := range shown {
		if mail.Owner == a.name && !mail.Handled {
			names = append(names, mail.File)
		}
	}
	if len(names) == 0 {
		return nil
	}
	if seen := a.fleet.Seen(a.name); !slices.ContainsFunc(names, func(name protocol.MessageName) bool { return !seen[name] }) {
		return nil
	}
	return a.write(func(w writer) error { return a.saveSeen(w, names) })
}

// saveSeen adds names to the list, and drops those that have left the inbox.
func (a *Agent) saveSeen(w writer, added []protocol.MessageName) error {
	seen := w.Seen(a.name)
	for _, name := range added {
		seen[name] = true
	}
	inInbox, err := w.Names(inboxPath(a.name))
	if err != nil {
		return err
	}
	var list []byte
	for _, name := range inInbox {
		if seen[protocol.MessageName(name)] && !strings.Contains(name, "\n") {
			list = append(append(list, name...), '\n')
		}
	}
	return w.putHint(seenPath(a.name), list)
}
