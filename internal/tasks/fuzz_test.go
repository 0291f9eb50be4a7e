package tasks_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/tasks"
)

func FuzzATranscriptReadsBack(f *testing.F) {
	f.Add("so\n2027-01-02 11:00:00 node: done\n", "    indented: twice\n\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		var transcript string
		var written []tasks.Entry
		for _, text := range []string{first, second} {
			entry := tasks.Entry{At: time.Date(2027, 1, 2, 11, 0, 0, 0, time.UTC), Who: "agent", Text: text, Offset: int64(len(transcript))}
			if transcript += entry.String(); text != "" {
				written = append(written, entry)
			}
			require.False(t, tasks.EndsTranscript(transcript), "an agent's words passed for the node's")
		}
		require.Equal(t, written, tasks.Entries(transcript, 0))
	})
}
