// Package traintest gives tests of the merge train real git repositories, and a
// mock of GitHub in front of one.
package traintest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/train/settings"
)

// A Repo is a repository that fails its test when git does.
type Repo struct {
	Dir string
	t   testing.TB
}

// NewRemote returns a bare repository whose main has these settings, and a clone of it.
func NewRemote(t testing.TB, rules string) (remote, clone Repo) {
	t.Helper()
	clone = NewLocal(t, rules)
	remote = Repo{filepath.Join(t.TempDir(), "acme", "shop.git"), t}
	clone.Git("clone", "--quiet", "--bare", ".", remote.Dir)
	clone.Git("remote", "add", "origin", remote.Dir)
	clone.Git("fetch", "--quiet", "origin")
	return remote, clone
}

// NewLocal returns a checkout of main with no remote. With no rules, it has no settings.
func NewLocal(t testing.TB, rules string) Repo {
	t.Helper()
	r := Repo{filepath.Join(t.TempDir(), "shop"), t}
	r.Write("README", "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n")
	if rules != "" {
		r.Write(settings.Path, rules)
	}
	r.Git("init", "--quiet", "--initial-branch=main")
	r.Commit("Start")
	return r
}

// Clone returns another checkout.
func (r Repo) Clone(flags ...string) Repo {
	clone := Repo{filepath.Join(r.t.TempDir(), "shop"), r.t}
	r.Git(append([]string{"clone", "--quiet", r.Dir, clone.Dir}, flags...)...)
	return clone
}

// Try runs git, with none of the user's settings.
func (r Repo) Try(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=Author", "GIT_AUTHOR_EMAIL=author@example.com", "GIT_COMMITTER_NAME=Author", "GIT_COMMITTER_EMAIL=author@example.com",
	}
	output, err := cmd.CombinedOutput()
	return strings.TrimSuffix(string(output), "\n"), err
}

// Git runs a command that must succeed.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	output, err := r.Try(args...)
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return output
}

// Write writes a file, with the folders above it.
func (r Repo) Write(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.Dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

// Hook installs a shell script as a hook of a bare repository.
func (r Repo) Hook(name, script string) {
	r.t.Helper()
	r.Write("hooks/new", "#!/bin/sh\n"+script+"\n")
	_ = os.Chmod(filepath.Join(r.Dir, "hooks", "new"), 0o755)
	_ = os.Rename(filepath.Join(r.Dir, "hooks", "new"), filepath.Join(r.Dir, "hooks", name))
}

// Commit writes files, given as names and contents, and commits all there is.
func (r Repo) Commit(message string, files ...string) string {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		r.Write(files[i], files[i+1])
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Branch makes a branch of one commit on main, and goes back to main.
func (r Repo) Branch(name string, files ...string) string {
	r.t.Helper()
	r.Git("checkout", "--quiet", "-B", name, "main")
	defer r.Git("checkout", "--quiet", "main")
	return r.Commit("Add "+name, files...)
}

// Titles lists the commits of main after the first, oldest first, in one line.
func (r Repo) Titles() string {
	r.t.Helper()
	return strings.Join(strings.Split(r.Git("log", "--reverse", "--first-parent", "--format=%s", "main"), "\n")[1:], ", ")
}
