package cache

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnOverwrittenFileGivesItsRowsOrNone(f *testing.F) {
	f.Add([]byte("first\n\nthird"), uint16(9), []byte{0xff, 0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, lines []byte, at uint16, damage []byte) {
		rows := bytes.Split(lines, []byte("\n"))
		whole := Encode("about", rows)
		damaged := bytes.Clone(whole)
		copy(damaged[int(at)%len(damaged):], damage)
		for i, want := range rows {
			got, ok := open(whole, "about").Row(i)
			require.True(t, ok && bytes.Equal(want, got))
			got, ok = open(damaged, "about").Row(i)
			require.True(t, !ok || bytes.Equal(want, got), "row %d became %q", i, got)
		}
	})
}
