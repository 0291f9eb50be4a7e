package tasks

import (
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/state"
)

// An Entry of a transcript is spelled `DATE TIME WHO: TEXT`. Its later lines are
// indented, so none can pass for an entry.
type Entry struct {
	At        time.Time // zero if its first line is missing
	Who, Text string
	Offset    int64 // in the whole transcript
}

const indent = "    "

func (e Entry) String() string {
	return e.At.UTC().Format(time.DateTime) + " " + e.Who + ": " + strings.ReplaceAll(e.Text, "\n", "\n"+indent) + "\n"
}

// ParseEntry reads an entry, or any of its lines.
func ParseEntry(text string) Entry {
	text = strings.TrimSuffix(text, "\n")
	stamp := text[:min(len(text), len(time.DateTime))]
	at, err := time.Parse(time.DateTime, stamp)
	entry := Entry{Text: strings.ReplaceAll(strings.TrimPrefix(text, indent), "\n"+indent, "\n")}
	if err == nil {
		entry.At = at
		entry.Who, entry.Text, _ = strings.Cut(strings.TrimPrefix(entry.Text, stamp+" "), ": ")
	}
	return entry
}

// Entries reads a stretch of a transcript that starts at an offset. It leaves out
// an entry whose start is missing, unless that is all there is.
func Entries(text string, offset int64) (all []Entry) {
	for rest := text; rest != ""; {
		end := 0
		for line := range strings.Lines(rest) {
			if end > 0 && !strings.HasPrefix(line, indent) {
				break
			}
			end += len(line)
		}
		if entry := ParseEntry(rest[:end]); entry.Text != "" && (!entry.At.IsZero() || end == len(text)) {
			entry.Offset = offset
			all = append(all, entry)
		}
		rest, offset = rest[end:], offset+int64(end)
	}
	return all
}

// EndsTranscript reports whether the last entry in a stretch of a transcript is
// the node's word that the task has ended.
func EndsTranscript(text string) bool {
	for _, line := range slices.Backward(slices.Collect(strings.Lines(text))) {
		if entry := ParseEntry(line); !entry.At.IsZero() {
			phase, _, _ := strings.Cut(entry.Text, ":")
			return entry.Who == "node" && state.Phase(phase).Closed()
		}
	}
	return false
}
