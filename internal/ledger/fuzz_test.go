package ledger

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAJournalCutAnywhereKeepsItsWholeFrames(f *testing.F) {
	f.Add("task/a", []byte("kind: x\na b c loose 2\n"), uint(40))
	f.Fuzz(func(t *testing.T, subject string, data []byte, cut uint) {
		size := 0
		for found := range frames(data) {
			size += len(found.data)
			require.Equal(t, []*frame{found}, slices.Collect(frames(found.appendTo(nil, found.packed))))
		}
		require.LessOrEqual(t, size, len(data))
		head, body := splitPack(data)
		require.True(t, bytes.HasPrefix(data, head) && bytes.HasSuffix(data, body))
		if checkSubject(subject) != nil {
			return
		}
		written := &frame{subject: subject, name: "a.yml", device: "D", data: append(slices.Clone(data), '\n')}
		one := written.appendTo(nil, false)
		journal := bytes.Repeat(one, 3)
		journal = journal[:cut%uint(len(journal)+1)]
		read := slices.Collect(frames(journal))
		require.Len(t, read, len(journal)/len(one))
		for _, found := range read {
			require.Equal(t, written, found)
		}
	})
}
