package ledger

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A frame is an accepted record. The journal and the packs are runs of them,
// each a line of "SUBJECT FILE DEVICE loose|packed LENGTH" and the file's bytes.
type frame struct {
	subject, name, device string
	packed                bool
	data                  []byte

	parsed *state.Entry
}

func (f *frame) appendTo(out []byte, packed bool) []byte {
	place := "loose"
	if packed {
		place = "packed"
	}
	return append(fmt.Appendf(out, "%s %s %s %s %d\n", f.subject, f.name, f.device, place, len(f.data)), f.data...)
}

// joinFrames allocates once, as a journal can be megabytes and others wait for it.
func joinFrames(all []*frame) []byte {
	const restOfLine = 24
	size := 0
	for _, f := range all {
		size += len(f.subject) + len(f.name) + len(f.device) + restOfLine + len(f.data)
	}
	data := make([]byte, 0, size)
	for _, f := range all {
		data = f.appendTo(data, f.packed)
	}
	return data
}

// frames stops at the first that is not whole, which a crash may leave last.
func frames(data []byte) iter.Seq[*frame] {
	return func(yield func(*frame) bool) {
		for {
			line, rest, found := bytes.Cut(data, []byte("\n"))
			var words [5]string
			text := string(line)
			for i := range words {
				words[i], text, _ = strings.Cut(text, " ")
			}
			length, err := strconv.Atoi(words[4])
			if !found || text != "" || err != nil || length <= 0 || length > len(rest) || rest[length-1] != '\n' {
				return
			}
			if !yield(&frame{subject: words[0], name: words[1], device: words[2], packed: words[3] == "packed", data: rest[:length]}) {
				return
			}
			data = rest[length:]
		}
	}
}

func (f *frame) entry() state.Entry {
	if f.parsed == nil {
		record, _ := protocol.ParseRecord(f.data) // it parsed when it was accepted
		f.parsed = &state.Entry{Record: record, Subject: f.subject, Device: f.device, Memo: new(atomic.Pointer[state.Progress])}
	}
	return *f.parsed
}

func appendEntries(entries []state.Entry, frames []*frame) []state.Entry {
	entries = slices.Grow(entries, len(frames))
	for _, f := range frames {
		entries = append(entries, f.entry())
	}
	return entries
}

// subjectKey is the line of a record that holds its subject.
const subjectKey = "about"

func checkSubject(subject string) error {
	const longest = 300
	if subject == "" || len(subject) > longest || strings.ContainsFunc(subject, func(r rune) bool { return r <= ' ' }) {
		return fmt.Errorf("bad subject %.60q: use 1 to %d characters and no spaces", subject, longest)
	}
	return nil
}
