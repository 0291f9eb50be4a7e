package ops

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// euros is a transcript of any length, which counts what is read of it.
type euros struct{ read int }

func (e *euros) ReadAt(into []byte, offset int64) (int, error) {
	for i := range into {
		into[i] = "€"[(offset+int64(i))%3]
	}
	e.read += len(into)
	return len(into), nil
}

func TestTheEndOfATranscriptCostsOnlyItself(t *testing.T) {
	const offset, size = 100, 3 << 30
	var log Log
	transcript := new(euros)
	require.NoError(t, log.take(transcript, offset, size, 8))
	require.Equal(t, Log{Start: offset + size - 6, Text: "€€"}, log)
	require.Equal(t, 8, transcript.read)
}
