package confine

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheSeatbeltProfileEndsWithTheInnermostRule(t *testing.T) {
	var rs rules
	rs.insert(rule{path: `/home/work/a "b")`, access: writable})
	rs.insert(rule{path: "/home", access: hidden})
	args := seatbelt(rs)
	require.Equal(t, []string{"-D", "P0=/home", "-D", `P1=/home/work/a "b")`, "-p"}, args[:5])
	lines := strings.Split(args[5], "\n")
	hides, opens := slices.Index(lines, `(deny file-read-data (subpath (param "P0")))`), slices.Index(lines, `(allow file-read-data (subpath (param "P1")))`)
	require.Positive(t, hides)
	require.Greater(t, opens, hides)
	require.Equal(t, strings.Count(args[5], "("), strings.Count(args[5], ")"))
}
