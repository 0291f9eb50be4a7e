package state

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/protocol"
)

// readsBack checks that whatever decodes as a T is written so that it decodes the same.
func readsBack[T Payload](t *testing.T, fields protocol.Fields) {
	var zero T
	entry := Entry{Record: protocol.Record{Kind: zero.RecordKind(), Fields: fields}}
	payload, ok := Decode[T](entry)
	if !ok {
		return
	}
	entry.Fields = protocol.ParseFields(Encode(payload).Encode())
	again, ok := Decode[T](entry)
	require.True(t, ok)
	require.Equal(t, Encode(payload).Encode(), Encode(again).Encode())
}

func FuzzPayloads(f *testing.F) {
	f.Add(Encode(Statement{Result: Block, Text: "a\nb", Order: 2, Options: []string{"x"}, Findings: []Finding{{Blocking: true}}}).Encode())
	f.Add(Encode(Call{Cause: ByWebhook, Text: `{"a": 1}`}).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, check := range []func(*testing.T, protocol.Fields){readsBack[Statement], readsBack[Call], readsBack[Progress], readsBack[MemoryChange], readsBack[Edition]} {
			check(t, protocol.ParseFields(data))
		}
	})
}
