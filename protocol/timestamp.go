package protocol

import (
	"strings"
	"time"
)

// A Timestamp is a moment as a file spells it, such as
// 2027-01-02T06:40:42.076Z. It is the writer's claim, and never orders events.
type Timestamp string

// At spells t in UTC, to the millisecond.
func At(t time.Time) Timestamp {
	return Timestamp(t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

// Time returns the moment, or the zero time if it is missing or unreadable.
func (t Timestamp) Time() time.Time {
	parsed, _ := time.Parse(time.RFC3339Nano, strings.Replace(string(t), " ", "T", 1))
	return parsed
}

// Stamp spells the moment as file names do, with "-" for ":".
func (t Timestamp) Stamp() string { return strings.ReplaceAll(string(t), ":", "-") }
