package git

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPasswordNeverShowsInAnAddress(f *testing.F) {
	f.Add("me", "p@ss/w:rd", "example.com/a.git")
	f.Fuzz(func(t *testing.T, user, password, rest string) {
		const mark = "s3cr3t"
		if strings.Contains(rest, mark) || strings.ContainsFunc(rest, func(r rune) bool { return r <= ' ' }) {
			return
		}
		for _, login := range []string{url.UserPassword(user, mark+password).String(), url.User(mark + password).String()} {
			require.NotContains(t, WithoutCredentials("https://"+login+"@"+rest), mark)
			require.NotContains(t, WithoutCredentialsIn("fatal: cannot reach 'https://"+login+"@"+rest+"'"), mark)
		}
	})
}

func FuzzAnAgentsRefsHoldOnlyHashes(f *testing.F) {
	hash := strings.Repeat("a1", 20)
	f.Add("# pack-refs with: peeled\n"+hash+" refs/heads/main\n^"+hash+"\n", "--upload-pack=x\n")
	f.Add("", hash+"\n")
	dir, isHash := f.TempDir(), regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)
	require.NoError(f, os.MkdirAll(filepath.Join(dir, "refs", "heads"), 0o700))
	root, err := os.OpenRoot(dir)
	require.NoError(f, err)
	defer root.Close()
	f.Fuzz(func(t *testing.T, packed, loose string) {
		require.NoError(t, root.WriteFile("packed-refs", []byte(packed), 0o600))
		require.NoError(t, root.WriteFile("refs/heads/main", []byte(loose), 0o600))
		refs := readRefs(root)
		for name, commit := range refs {
			require.Regexp(t, isHash, commit)
			require.True(t, strings.HasPrefix(name, "refs/"), name)
		}
		if loose = strings.TrimSpace(loose); isHash.MatchString(loose) {
			require.Equal(t, loose, refs["refs/heads/main"], "a loose ref outranks a packed one")
		}
	})
}

func FuzzBranchNamesAgreeWithGit(f *testing.F) {
	for _, name := range []string{"fleet/api", "a.lock/b", "a@{1}", "@", "HEAD", "-a", "naïve"} {
		f.Add(name)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, name string) {
		if len(name) > 250 || strings.Contains(name, "\x00") {
			t.Skip("no file or argument can be called that")
		}
		_, err := run(t.Context(), dir, "check-ref-format", "--branch", name)
		require.Equal(t, err == nil, CheckBranches([]string{name}) == nil, "git said: %v", err)
	})
}
