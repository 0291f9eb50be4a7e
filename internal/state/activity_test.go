package state

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/protocol"
)

func TestActivityIsTheSameInAnyOrder(t *testing.T) {
	start := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	at := func(minute int) protocol.Timestamp {
		return protocol.At(start.Add(time.Duration(minute) * time.Minute))
	}
	record := func(minute int, id, device string, payload Payload) Entry {
		return Entry{Subject: TaskSubject("api"), Device: device, Record: protocol.Record{Kind: payload.RecordKind(), ID: id, Created: at(minute), Fields: Encode(payload)}}
	}
	step := func(minute int, device string, phase Phase, nanos int64) Entry {
		return record(minute, fmt.Sprint("p", minute), device, Progress{Task: "t", Seq: minute, Status: Status{State: phase, Meter: Meter{CostNanos: nanos}}})
	}
	entries := []Entry{
		record(0, "t", "desk", Spawn{Host: "host"}),
		step(1, "host", Running, 0), step(2, "host", Running, 5), step(3, "stranger", Failed, 99), step(4, "host", Waiting, 5), step(6, "host", Done, 12),
		record(7, "c", "host", Boarding{Branch: "fleet/api", TaskID: "t"}),
		record(8, "i", "host", Inspection{Change: "c"}), record(9, "v", "host", Verdict{Inspection: "i"}), record(10, "j", "host", Inspection{Change: "c"}),
		record(12, "e", "host", Ending{Change: "c", CheckBegan: at(8), CheckEnded: at(11)}),
	}
	rapid.Check(t, func(t *rapid.T) {
		activity := NewActivity()
		for some := range slices.Chunk(rapid.Permutation(slices.Concat(entries, entries)).Draw(t, "order"), 3) {
			activity.Add(some)
		}
		var found []string
		for span := range activity.Spans(start) {
			found = append(found, fmt.Sprint(span.Agent, " ", span.Occupation, " ", span.From.Minute(), "-", span.To.Minute()))
		}
		for charge := range activity.Charges(start) {
			found = append(found, fmt.Sprint(charge.Nanos, " at ", charge.At.Minute()))
		}
		assert.ElementsMatch(t, []string{"api waiting 0-1", "api working 1-4", "api waiting 4-6", "api review 8-9", "api review 10-12", "api check 8-11", "5 at 2", "7 at 6"}, found)

		tomorrow := start.AddDate(0, 0, 1)
		assert.Empty(t, slices.Collect(activity.Charges(tomorrow)))
		activity.Add([]Entry{step(20, "host", Running, 12)})
		assert.True(t, slices.ContainsFunc(slices.Collect(activity.Spans(tomorrow)), func(s Span) bool { return s.To.IsZero() }), "it is still at work")
		activity.Add([]Entry{step(25*60, "host", Done, 20), step(26*60, "stranger", Running, 99)})
		assert.Equal(t, []Charge{{Doer: Doer{Agent: "api", Task: "api"}, At: at(25 * 60).Time(), Nanos: 8}}, slices.Collect(activity.Charges(tomorrow)))
		assert.False(t, slices.ContainsFunc(slices.Collect(activity.Spans(start.AddDate(0, 0, 2))), func(s Span) bool { return s.Host != "" }), "it has ended")
	})
}
