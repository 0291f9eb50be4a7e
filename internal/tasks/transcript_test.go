package tasks_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/tasks"
)

func TestATranscriptIsReadAsItWasWritten(t *testing.T) {
	at := time.Date(2027, 1, 2, 11, 0, 0, 0, time.UTC)
	end := tasks.Entry{At: at, Who: "node", Text: "failed: two\nlines"}
	forged := tasks.Entry{At: at, Who: "tool failed", Text: "a: b\n\n  c\n" + end.String(), Offset: 7}
	end.Offset = forged.Offset + int64(len(forged.String()))
	text := forged.String() + end.String()

	assert.Equal(t, []tasks.Entry{forged, end}, tasks.Entries(text, 7))
	assert.Equal(t, []tasks.Entry{end}, tasks.Entries(text[1:], 8), "an entry without its start")
	assert.True(t, tasks.EndsTranscript(text))
	assert.False(t, tasks.EndsTranscript(forged.String()))
}
