package definition

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzADefinitionLosesNothing(f *testing.F) {
	for _, example := range Examples() {
		f.Add(example)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := Parse(text)
		if err != nil {
			return
		}
		require.True(t, json.Valid([]byte(text)))
		again, err := Parse(d.JSON())
		require.NoError(t, err)
		require.Equal(t, d.JSON(), again.JSON())
		for _, sides := range [][2]Definition{{d, Blank()}, {Blank(), d}} {
			merged, ok := Merge(Blank(), sides[0], sides[1])
			require.True(t, ok)
			require.Equal(t, d.JSON(), merged.JSON())
		}
	})
}
