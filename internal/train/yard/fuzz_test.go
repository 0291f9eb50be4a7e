package yard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/traintest"
)

// FuzzAnyCommitIsReadAndLandsAsOneChange goes through git, with commits that
// `git commit` would have cleaned or refused.
func FuzzAnyCommitIsReadAndLandsAsOneChange(f *testing.F) {
	f.Add("Zoë", "Title\n\n"+train.Trailer+"abc\n", "naïve \"name\"")
	f.Add(".", "\n\nFleet-\xffChange: abc\x00more", "a\nb")
	f.Add("A <b> c", "Title\r\n\r\nFleet-Change:\tabc\nFleet-Change: ", "-")
	y, err := Open(f.Context(), f.TempDir(), repos.Repo{Path: traintest.NewLocal(f, "").Dir, Base: "main"})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, author, message, file string) {
		if strings.ContainsAny(author, "\n\x00") || strings.ContainsAny(file, "/\x00") || strings.Trim(file, ".") == "" {
			t.Skip("git has no such object")
		}
		write := func(input string, args ...string) string {
			id, err := y.with(input).run(t.Context(), args...)
			require.NoError(t, err)
			return id
		}
		commit := func(content, parent string) string {
			tree := write("100644 blob "+write(content, "hash-object", "-w", "--stdin")+"\t"+file+"\x00", "mktree", "-z")
			object := fmt.Sprintf("tree %s\nparent %s\nauthor %s <a@example.com> 1 +0000\ncommitter c <c@example.com> 1 +0000\n\n%s", tree, parent, author, message)
			return write(object, "hash-object", "-w", "-t", "commit", "--literally", "--stdin")
		}
		base := write("", "rev-parse", tipRef)
		first := commit("one", base)
		head := commit("two", first)
		patch, err := y.Squash(t.Context(), head, base)
		require.NoError(t, err)
		require.Equal(t, []string{head, first}, patch.Commits)

		landing, err := y.Couple(t.Context(), patch, base, false)
		require.NoError(t, err)
		landed, err := y.log(t.Context(), landing, "--not", base)
		require.NoError(t, err)
		require.Equal(t, map[string]string{head: landing}, landedAmong(landed))

		_, conflicts, err := y.merge(t.Context(), commit("three", first), []string{first}, head)
		require.NoError(t, err)
		require.Equal(t, []string{file}, conflicts)
	})
}
