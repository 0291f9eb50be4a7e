package github

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzEveryFormOfARemoteNamesOneRepository(f *testing.F) {
	f.Add("acme", "shop.js")
	name := regexp.MustCompile(`^\w[\w.-]*$`)
	f.Fuzz(func(t *testing.T, owner, repo string) {
		if host, _, _ := parseRemote("/" + owner); !strings.Contains(owner, "://") {
			require.Empty(t, host, "a path has no host to send a token to")
		}
		if !name.MatchString(owner) || !name.MatchString(repo) || strings.HasSuffix(repo, ".git") {
			return
		}
		for _, start := range []string{"https://github.com/", "https://me:token@GitHub.com/", "git@github.com:", "ssh://git@ssh.github.com:443/"} {
			for _, end := range []string{"", ".git", ".git/"} {
				host, gotOwner, gotRepo := parseRemote(start + owner + "/" + repo + end)
				require.Equal(t, []string{publicHost, owner, repo}, []string{host, gotOwner, gotRepo})
			}
		}
	})
}
