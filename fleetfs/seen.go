package fleetfs

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

const maxSeenFile = 64 << 20

// seen/NAME.txt lists the unread mail that NAME has been shown. It is a hint:
// without it, DoneAll handles less and senders see "sent" for "seen".
func seenPath(agent string) string { return seenDir + "/" + agent + ".txt" }

// A sighting holds a checksum as well as a name, since a sync or a hand can put
// another message under a name that was shown.
type sighting struct {
	name protocol.MessageName
	sum  uint32
}

func sightingOf(mail Mail) sighting {
	return sighting{protocol.MessageName(mail.originalName()), crc32.ChecksumIEEE([]byte(mail.Subject + "\n" + mail.Body))}
}

func (f *Fleet) sightings(agent string) map[sighting]bool {
	data, err := f.ReadFile(seenPath(agent), maxSeenFile)
	f.reportUnreadable(seenPath(agent), err, "remove it")
	text := protocol.Text(data)
	seen := make(map[sighting]bool, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		digits, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if sum, err := strconv.ParseUint(digits, 16, 32); err == nil {
			seen[sighting{protocol.MessageName(name), uint32(sum)}] = true
		}
	}
	return seen
}

// Seen returns the files of the unread mail that an agent has been shown.
func (f *Fleet) Seen(agent string) map[protocol.MessageName]bool {
	seen := map[protocol.MessageName]bool{}
	for sighting := range f.sightings(agent) {
		seen[sighting.name] = true
	}
	if len(seen) == 0 {
		return seen
	}
	for _, name := range f.namesOrReport(inboxPath(agent)) {
		original, isConflict := protocol.ConflictOriginal(name)
		if isConflict || seen[protocol.MessageName(original)] && protocol.MessageName(name).Created() == "" {
			f.recheckSeen(agent, seen, protocol.MessageName(name), protocol.MessageName(original))
		}
	}
	return seen
}

// recheckSeen goes by content, for the few names that can change hands.
func (f *Fleet) recheckSeen(agent string, seen map[protocol.MessageName]bool, names ...protocol.MessageName) {
	box := f.mailbox(agent)
	defer box.close()
	sightings := f.sightings(agent)
	mail, _ := box.inbox.readAll(names)
	for _, each := range mail {
		seen[each.File] = sightings[sightingOf(each)]
	}
}

// MarkSeen notes that the agent has been shown some of its mail. Call it once
// the text has really been shown.
func (a *Agent) MarkSeen(shown []Mail) error {
	if len(shown) == 0 {
		return nil
	}
	seen := a.fleet.sightings(a.name)
	added := collect(shown, func(mail Mail) (sighting, bool) {
		sighting := sightingOf(mail)
		return sighting, mail.Owner == a.name && !mail.Handled && !seen[sighting] && !strings.Contains(string(mail.File), "\n")
	})
	if len(added) == 0 {
		return nil
	}
	return a.write(func(w writer) error {
		files, err := w.Names(inboxPath(a.name))
		if err != nil {
			return err
		}
		inInbox := make(map[protocol.MessageName]bool, len(files))
		for _, file := range files {
			original, _ := protocol.ConflictOriginal(file)
			inInbox[protocol.MessageName(original)] = true
		}
		var lines []string
		for _, sighting := range slices.AppendSeq(added, maps.Keys(w.sightings(a.name))) {
			if inInbox[sighting.name] {
				lines = append(lines, fmt.Sprintf("%08x %s\n", sighting.sum, sighting.name))
			}
		}
		slices.Sort(lines)
		return w.putHint(seenPath(a.name), []byte(strings.Join(slices.Compact(lines), "")))
	})
}

// splitBySeen leaves out a file that cannot be read, as nothing can show it.
func (m *mailbox) splitBySeen(names []protocol.MessageName) (shown, unshown []protocol.MessageName) {
	seen := m.fleet.sightings(m.owner)
	mail, _ := m.inbox.readAll(names)
	for _, each := range mail {
		if seen[sightingOf(each)] {
			shown = append(shown, each.File)
		} else {
			unshown = append(unshown, each.File)
		}
	}
	return shown, unshown
}
