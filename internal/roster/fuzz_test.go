package roster

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnAlteredListChangesNothing(f *testing.F) {
	f.Add(uint(120), []byte(`,"removed":[]`))
	f.Fuzz(func(t *testing.T, at uint, inserted []byte) {
		a, b := newMember("a"), newMember("b")
		pair(t, a, b)
		pair(t, b, newMember("c"))
		file, honest := b.Sign(b.key), a.Clone()
		honest.Merge([][]byte{file})
		before := string(a.Encode())
		a.Merge([][]byte{slices.Insert(file, int(at%uint(len(file)+1)), inserted...)})
		require.Contains(t, []string{before, string(honest.Encode())}, string(a.Encode()))
	})
}
