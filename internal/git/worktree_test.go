package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/testbin"
)

// A user has a remote, a checkout of it, and a colleague who pushes to it.
type user struct {
	*testing.T
	dir string
}

// newUser takes settings as git's own file holds them.
func newUser(t *testing.T, settings string) user {
	u := user{t, filepath.Join(t.TempDir(), "Zoë's files")}
	u.write(".gitconfig", "[user]\nname = Zoë\nemail = zoe@example.com\n[init]\ndefaultBranch = trunk\n[uploadpack]\nallowFilter\n"+settings)
	t.Setenv("HOME", u.dir)
	t.Setenv("GIT_CONFIG_GLOBAL", u.path(".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return u
}

func (u user) path(name string) string { return filepath.Join(u.dir, name) }

func (u user) write(name, content string) {
	require.NoError(u, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	require.NoError(u, os.WriteFile(u.path(name), []byte(content), 0o700))
}

func (u user) read(name string) string {
	content, err := os.ReadFile(u.path(name))
	require.NoError(u, err)
	return string(content)
}

func (u user) git(dir string, args ...string) string {
	u.Helper()
	output, err := git.Run(u.Context(), u.path(dir), "", nil, args...)
	require.NoError(u, err)
	return output
}

func (u user) commit(dir, name, content string) {
	u.write(dir+"/"+name, content)
	u.git(dir, "add", "--all")
	u.git(dir, "commit", "--no-gpg-sign", "--no-verify", "--message", "Write "+name)
}

func (u user) colleaguePushes(name, content string) {
	u.commit("colleague", name, content)
	u.git("colleague", "push", "--no-verify", "../remote", "trunk")
}

func (u user) clone(flags ...string) git.Origin {
	u.git(".", "clone", "--bare", "colleague", "remote")
	u.git(".", append(append([]string{"clone"}, flags...), "file://"+filepath.ToSlash(u.path("remote")), "checkout")...)
	origin, err := git.FindOrigin(u.Context(), u.path("checkout"), "")
	require.NoError(u, err)
	require.Equal(u, "trunk", origin.Base)
	return origin
}

func (u user) latest(origin git.Origin) string {
	require.NoError(u, origin.Fetch(u.Context(), origin.Base))
	return origin.Tracked(u.Context(), origin.Base)
}

func (u user) startTask(origin git.Origin) (w git.Worktree, start string) {
	w, start = git.Worktree{Origin: origin, Path: u.path("work"), Store: u.path("store"), Branch: "fleet/api"}, u.latest(origin)
	require.True(u, w.Reserve(u.Context(), w.Branch, start))
	require.NoError(u, w.Create(u.Context(), start, "api"))
	require.NoError(u, w.SetBase(u.Context(), start))
	return w, start
}

func (u user) finishTask(w git.Worktree, start string) git.Work {
	work, err := w.Inspect(u.Context(), start)
	require.NoError(u, err)
	moved, err := w.Publish(u.Context(), work.Head, start)
	require.NoError(u, err)
	require.True(u, moved)
	require.NoError(u, w.Push(u.Context(), work.Head, w.Branch, false))
	require.Equal(u, u.git("work", "rev-parse", "HEAD"), u.git("remote", "rev-parse", w.Branch))
	return work
}

func TestATaskWorksHoweverGitIsSetUp(t *testing.T) {
	for name, c := range map[string]struct{ settings, init, clone string }{
		"SHA-256":       {init: "--object-format=sha256"},
		"shallow":       {clone: "--depth=1"},
		"blobless":      {clone: "--filter=blob:none"},
		"treeless":      {clone: "--filter=tree:0"},
		"sparse":        {clone: "--sparse --origin=upstream"},
		"signing":       {settings: "[commit]\ngpgSign\n[gpg]\nprogram = false\n[log]\nshowSignature"},
		"line endings":  {settings: "[core]\nautocrlf\n[color]\nui = always\n[status]\nbranch\nshowUntrackedFiles = no"},
		"a split index": {settings: "[core]\nsplitIndex"},
		"many files":    {settings: "[feature]\nmanyFiles"},
		"pruning":       {settings: "[fetch]\nprune\npruneTags\n[transfer]\nfsckObjects"},
		"reftable":      {settings: "[init]\ndefaultRefFormat = reftable\n[clone]\ndefaultRemoteName = up\n[submodule]\nrecurse"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, c.settings)
			u.git(".", append([]string{"init", "colleague"}, strings.Fields(c.init)...)...)
			u.commit("colleague", "README", "first\n")
			u.commit("colleague", "README", "second\n")
			origin := u.clone(strings.Fields(c.clone)...)
			u.git("checkout", "tag", "mine")
			u.colleaguePushes("docs/before", "the checkout is behind\n")

			w, start := u.startTask(origin)
			require.Contains(t, u.read("work/docs/before"), "behind")
			u.write("work/new", "the agent's\n")
			u.git("work", "add", "new")
			u.git("work", "commit", "--message=Add new")
			u.colleaguePushes("docs/during", "a draft\n")
			u.colleaguePushes("docs/during", "the base moves\n")
			require.NoError(t, w.SetBase(t.Context(), u.latest(origin)))
			u.git("work", "rebase", "origin/trunk")
			require.Contains(t, u.read("work/docs/during"), "moves")
			u.write("work/naïve file", "left over")

			require.Equal(t, []string{"naïve file"}, u.finishTask(w, start).Uncommitted)
			require.Equal(t, "mine", u.git("checkout", "tag", "--no-column"))
		})
	}
}

func TestLargeFilesTravelBothWays(t *testing.T) {
	testbin.Need(t, "git-lfs")
	u := newUser(t, "")
	u.git(".", "lfs", "install", "--skip-repo")
	u.git(".", "init", "colleague")
	u.git("colleague", "lfs", "track", "*.bin")
	u.commit("colleague", "old.bin", "the user has this")
	u.git(".", "init", "--bare", "server")
	server := "file://" + filepath.ToSlash(u.path("server"))
	u.git(".", "config", "--global", "lfs.url", server)
	u.git("colleague", "lfs", "push", "--all", server)
	origin := u.clone()
	u.colleaguePushes("absent.bin", "never uploaded")
	u.git(".", "config", "--global", "--unset", "lfs.url")
	u.git("checkout", "config", "lfs.url", server)

	w, start := u.startTask(origin)
	require.Equal(t, "the user has this", u.read("work/old.bin"))
	require.Contains(t, u.read("work/absent.bin"), "oid sha256:")
	u.commit("work", "new.bin", "the agent made this")
	require.Empty(t, u.finishTask(w, start).Uncommitted)

	u.git(".", "clone", "--no-checkout", "--config", "lfs.url="+server, "remote", "another")
	u.git("another", "checkout", "origin/"+w.Branch, "--", ".gitattributes", "new.bin")
	require.Equal(t, "the agent made this", u.read("another/new.bin"))
}

func TestSettingsInTheEnvironmentHoldAndHooksDoNot(t *testing.T) {
	u := newUser(t, "")
	u.git(".", "init", "colleague")
	u.commit("colleague", "README", "first")
	origin := u.clone()
	u.git("checkout", "remote", "set-url", "origin", "unknown://shop")
	u.write("hooks/pre-push", "#!/bin/sh\nexit 1\n")
	for _, variable := range git.Configure("url."+u.path("remote")+".insteadOf", "unknown://shop", "core.hooksPath", u.path("hooks")) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	require.NoError(t, origin.Push(t.Context(), u.latest(origin), "copy", false))
}

// Hardening that is meant for strangers' repositories must not stop our own copies.
func TestATaskWorksUnderAHardenedGit(t *testing.T) {
	u := newUser(t, "")
	u.git(".", "init", "checkout")
	u.commit("checkout", "README", "first")
	u.write(".gitconfig", u.read(".gitconfig")+"[protocol]\nallow = never\nversion = 0\n[safe]\nbareRepository = explicit\n")
	origin, err := git.FindOrigin(t.Context(), u.path("checkout"), "")
	require.NoError(t, err)
	w, start := git.Worktree{Origin: origin, Path: u.path("work"), Store: u.path("store"), Branch: "api"}, origin.Commit(t.Context(), "trunk")
	require.NoError(t, w.Create(t.Context(), start, "api"))
	u.commit("checkout", "README", "second")
	u.commit("checkout", "README", "third")
	require.NoError(t, w.SetBase(t.Context(), origin.Commit(t.Context(), "trunk^")), "a commit that no ref names")
	u.commit("work", "new", "the agent's")
	work, err := w.Inspect(t.Context(), start)
	require.NoError(t, err)
	moved, err := w.Publish(t.Context(), work.Head, start)
	require.True(t, moved, err)
}

func TestANodeThatGitStartedTakesOverNothingOfThatCommand(t *testing.T) {
	u := newUser(t, "")
	u.git(".", "init", "checkout")
	passedOn := append(strings.Fields(u.git(".", "rev-parse", "--local-env-vars")), "GIT_AUTHOR_DATE", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_DIFF_OPTS", "GIT_GLOB_PATHSPECS")
	for _, name := range passedOn {
		if name != "GIT_CONFIG_COUNT" { // which users set on purpose
			t.Setenv(name, "inherited")
		}
	}
	require.NotContains(t, u.git("checkout", "-c", "alias.env=!env", "env"), "inherited")
}

func TestAnOldOrMissingGitIsNamed(t *testing.T) {
	u := newUser(t, "")
	t.Setenv("PATH", u.path("bin"))
	_, err := git.FindOrigin(t.Context(), u.dir, "")
	require.ErrorContains(t, err, "needs git 2.31 or later, and this machine has none")
	u.write("bin/git", "#!/bin/sh\necho 'git version 2.30.1 (Apple Git-130)'\n")
	_, err = git.FindOrigin(t.Context(), u.dir, "")
	require.ErrorContains(t, err, "needs git 2.31 or later, and this machine has 2.30.1")
}
