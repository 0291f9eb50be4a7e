package revise

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct{ base, mine, theirs, want string }{
		"two changes in one paragraph": {"Build it and test it. Then report.", "Build it and lint it. Then report.", "Build it and test it. Then call report.", "Build it and lint it. Then call report."},
		"the same change":              {"a b c", "a x c", "a x c", "a x c"},
		"an addition at each end":      {"b", "b\n\nmine", "new\n\nb", "new\n\nb\n\nmine"},
		"the same words":               {"one\nbe brief\nthree", "one\nbe terse\nthree", "one\nbe short\nthree", "one\n<<<<<<< mine\nbe terse\n=======\nbe short\n>>>>>>> new\nthree"},
		"a change inside a removal":    {"a\nb c d\ne", "a\ne", "a\nb x d\ne", "a\n<<<<<<< mine\n=======\nb x d\n>>>>>>> new\ne"},
	} {
		merged, clean := Merge(c.base, c.mine, c.theirs)
		require.Equal(t, c.want, merged, name)
		require.Equal(t, !strings.Contains(c.want, ConflictStart), clean, name)
	}
}

func TestMergeTakesTheOnlySideThatChanged(t *testing.T) {
	text := rapid.StringMatching(`[abc]([ \n]{1,2}[abc]){0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		base, changed := text.Draw(t, "base"), text.Draw(t, "changed")
		for _, sides := range [][2]string{{base, changed}, {changed, base}, {changed, changed}} {
			merged, clean := Merge(base, sides[0], sides[1])
			require.True(t, clean)
			require.Equal(t, changed, merged)
		}
	})
}
