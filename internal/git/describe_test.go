package git_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/git"
)

func TestACheckoutReadsTheSameHoweverGitPrints(t *testing.T) {
	u := newUser(t, "[color]\nui = always\n[column]\nui = always\n[status]\nbranch\nshowStash\n[log]\ndate = iso\nshowSignature\ndecorate\n[i18n]\nlogOutputEncoding = ISO-8859-1\n")
	u.git(".", "init", "checkout")
	u.commit("checkout", "naïve", "first")
	u.write("checkout/naïve", "second")
	u.git("checkout", "stash", "--message", "Café")
	u.write("checkout/naïve", "third")
	checkout, err := git.Describe(t.Context(), u.path("checkout"))
	require.NoError(t, err)
	require.Equal(t, []string{" M naïve"}, checkout.Uncommitted)
	require.Equal(t, []string{checkout.Commit[:7] + " Write naïve"}, checkout.Unpushed)
	require.Equal(t, []string{"stash@{0}: On trunk: Café"}, checkout.Stashes)
}
