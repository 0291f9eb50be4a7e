package revise

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzMerge(f *testing.F) {
	f.Add("a b\nc\n", "a x\nc\n", "a b\nc d\n")
	f.Add("a", "b", "c")
	f.Fuzz(func(t *testing.T, base, mine, theirs string) {
		for _, sides := range [][2]string{{mine, base}, {base, mine}, {mine, mine}} {
			merged, clean := Merge(base, sides[0], sides[1])
			require.True(t, clean)
			require.Equal(t, strings.TrimSpace(mine), merged)
		}
		merged, clean := Merge(base, mine, theirs)
		swapped, alsoClean := Merge(base, theirs, mine)
		if require.Equal(t, clean, alsoClean); clean {
			require.Equal(t, merged, swapped)
		}
		for _, word := range strings.Fields(mine + " " + theirs) {
			if !strings.Contains(base, word) {
				require.Contains(t, merged, word, "a new word was lost")
			}
		}
	})
}

func FuzzDiffAccountsForEveryLine(f *testing.F) {
	f.Add("a\nb\n--- c", "a\n+++ d")
	f.Fuzz(func(t *testing.T, from, to string) {
		unified := Diff("from", "to", from, to)
		require.Equal(t, from == to, unified == "")
		count := map[string]int{}
		for line := range strings.Lines(string(asFile(from))) {
			count[line]++
		}
		for line := range strings.Lines(string(asFile(to))) {
			count[line]--
		}
		for line := range strings.Lines(strings.TrimPrefix(unified, "--- from\n+++ to\n")) {
			count[line[1:]] += map[byte]int{'+': 1, '-': -1}[line[0]]
		}
		for line, left := range count {
			require.Zero(t, left, line)
		}
	})
}
