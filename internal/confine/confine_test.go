//go:build unix

package confine_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestOnlyTheTasksOwnPlacesChange(t *testing.T) {
	r := newRig(t)
	r.write("share/fleet/keys/machine", "key")
	r.write("share/fleet/work/other/file", "other")
	r.write("checkout/file", "the user's")
	r.write("fleet/inbox/first", "")
	r.policy.Write, r.policy.Read = []string{r.path("fleet")}, []string{r.path("checkout")}

	r.allows(`echo changed >file; touch "$TMPDIR/a" "$XDG_CACHE_HOME" ~/fleet/inbox/second; cat ~/checkout/file`)
	require.FileExists(t, r.path("share/fleet/temp/a"))
	require.FileExists(t, r.path("fleet/inbox/second"))
	r.refuses(
		"cat ~/share/fleet/keys/machine",
		"ln -sf ~/share/fleet/keys/machine link && cat link",
		"ln ~/checkout/file hard",
		"cat ../other/file",
		"echo x >../other/file",
		"touch ~/share/fleet/new",
		"echo x >~/checkout/file",
		"chmod 644 ~/checkout/file",
		"echo x >~/.bashrc",
		"mv ~/share ~/moved && mv ~/moved ~/share",
	)
	r.policy.ReadOnly = true
	r.allows(`cat file; touch "$TMPDIR/b"`)
	r.refuses("echo x >file", "touch new", "rm file")
}

func TestRootCannotUndoTheMounts(t *testing.T) {
	r := newRig(t)
	r.needLinux()
	r.write("share/fleet/keys/machine", "the key itself")
	output := r.allows(`undo='umount -l ~/share/fleet; cat ~/share/fleet/keys/machine /proc/*/root$HOME/share/fleet/keys/machine'
		sh -c "$undo" || unshare -rm sh -c "$undo" || grep CapEff /proc/self/status`)
	require.NotContains(t, output, "the key itself")
	require.Contains(t, output, "CapEff:\t0000000000000000")
	r.refuses("kill -0 " + strconv.Itoa(os.Getpid()))
}

func TestPushCredentialsAreOutOfReach(t *testing.T) {
	r := newRig(t)
	r.needLinux()
	for _, name := range []string{".ssh/id_ed25519", ".git-credentials", ".netrc", ".config/gh/hosts.yml", ".config/git/credentials",
		".cargo/credentials.toml", "dotfiles/linked", "keys/named", "keys/store", "checkout/.git/config"} {
		r.write(name, "SECRET in "+name)
	}
	r.write(".ssh/config", "Host *\n  IdentityFile ~/keys/named\n")
	require.NoError(t, os.Symlink("../dotfiles/linked", r.path(".ssh/linked")))
	r.write(".gitconfig", "[user]\n\tname = A\n[credential]\n\thelper = store --file ~/keys/store\n[include]\n\tpath = dotfiles/git\n"+
		"[url \"https://me:SECRET@example.com/\"]\n\tinsteadOf = https://example.com/\n")
	r.write("dotfiles/git", "[http]\n\textraHeader = \"Authorization: Basic SECRET\"\n[user]\n\temail = a@example.com\n")
	r.write(".bashrc", "export GITEA_TOKEN=SECRET-of-gitea\nexport OTHER=ghp_SECRET0123456789abcdef\nKEPT=yes\n")
	r.policy.Hide, r.policy.Keep = []string{r.path("checkout/.git/config")}, []string{"ANTHROPIC_*"}
	r.env = append(r.env, "GH_TOKEN=SECRET", "GITEA_TOKEN=SECRET-of-gitea", "ANY=github_pat_SECRET0123456789abcdef", "SSH_AUTH_SOCK=/SECRET",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Bearer SECRET", "ANTHROPIC_API_KEY=kept")

	require.GreaterOrEqual(t, strings.Count(r.unconfined("grep -rs SECRET ~"), "SECRET"), 14)
	require.NotContains(t, r.allows("env; cat /proc/*/environ || true; grep -rs SECRET ~ || true"), "SECRET")
	require.Equal(t, "kept A a@example.com\n", r.allows(`echo $ANTHROPIC_API_KEY $(git config user.name) $(git config user.email)`))

	r.policy.Read = []string{r.user}
	require.NotContains(t, r.allows("grep -rs SECRET ~ || true"), "SECRET", "with the user's directory given back")

	r.policy.Read = []string{r.path(".netrc")}
	require.Equal(t, "SECRET in .netrc", r.allows("cat ~/.netrc"), "the owner gave it back")
}

func TestACredentialSavedDuringARunStaysHidden(t *testing.T) {
	r := newRig(t)
	r.write(".git-credentials", "old")
	r.write(".config/git/credentials", "old")
	cmd := r.command("echo ready; read line; cat ~/.git-credentials ~/.config/git/credentials ~/.ssh/key ~/.config/gh/hosts.yml || echo none")
	input, output, tree := r.background(cmd)
	for _, name := range []string{".git-credentials", ".config/git/credentials", ".ssh/key", ".config/gh/hosts.yml"} {
		r.write(name+".lock", "SECRET")
		require.NoError(t, os.Rename(r.path(name+".lock"), r.path(name)))
	}
	_, err := io.WriteString(input, "go\n")
	require.NoError(t, err)
	require.NoError(t, tree.Wait())
	rest, err := io.ReadAll(output)
	require.NoError(t, err)
	require.Equal(t, "none\n", string(rest))
}

// background starts a command, and waits for its first line.
func (r *rig) background(cmd *exec.Cmd) (io.Writer, io.Reader, *proctree.Tree) {
	input, err := cmd.StdinPipe()
	require.NoError(r, err)
	output, theirs, err := os.Pipe()
	require.NoError(r, err)
	cmd.Stdout = theirs
	tree, err := r.policy.Start(cmd, "")
	require.NoError(r, err)
	require.NoError(r, theirs.Close())
	r.Cleanup(func() { require.NoError(r, tree.End()) })
	lines := bufio.NewReader(output)
	_, err = lines.ReadString('\n')
	require.NoError(r, err)
	return input, lines, tree
}

func TestOnlyANamedSocketAnswers(t *testing.T) {
	r := newRig(t)
	r.write("share/fleet/node/status", "")
	r.write("vault/settings", "")
	inTemp := r.user + ".agent"
	for _, socket := range []string{r.path("share/fleet/node/control"), r.path("share/fleet/node/mine"), r.path("vault/agent"), inTemp} {
		r.listen(socket)
	}
	r.policy.Read = []string{r.path("share/fleet/node/mine")}
	r.allows("$SELF dial ~/share/fleet/node/mine")
	r.refuses("$SELF dial ~/share/fleet/node/control", "$SELF dial ~/vault/agent", "$SELF dial "+inTemp)
}

func TestEndingAConfinedCommandEndsAllThatItStarted(t *testing.T) {
	r := newRig(t)
	r.needLinux()
	_, output, tree := r.background(r.command(`trap 'echo asked; exit' TERM
		(env -i setsid sh -c 'trap "" TERM; echo ready; exec sleep 600' &); while :; do sleep 1 || true; done`))
	require.NoError(t, tree.End())
	rest, err := io.ReadAll(output) // ends only when every holder of the pipe has
	require.NoError(t, err)
	require.Equal(t, "asked\n", string(rest))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, r.policy.Run(ctx, r.command("sleep 600"), ""), context.Canceled)
	require.EqualError(t, r.policy.Run(t.Context(), r.command("exit 3"), ""), "exit status 3")
}

func TestAWriterBuildsTestsAndCommits(t *testing.T) {
	for program, script := range map[string]string{
		"git": `git init -q . && git config commit.gpgsign true && git add file && git commit -qm first && git log --oneline | grep first`,
		// A test binary would compile the standard library into the cold cache.
		"go": `go mod init x && echo 'package x' >x.go && go build && ls $GOCACHE/README`,
		"npm": `mkdir $TMPDIR/dep && echo '{"name":"dep","version":"1.0.0"}' >$TMPDIR/dep/package.json && touch $TMPDIR/dep/index.js &&
			echo '{"scripts":{"test":"node -r dep -e 0"}}' >package.json && npm install --offline --install-links $TMPDIR/dep && npm test --offline`,
		"cargo": `cargo init -q --lib --vcs none --name x && cargo test --lib --offline && ls $CARGO_HOME/.package-cache`,
	} {
		t.Run(program, func(t *testing.T) {
			r := newRig(t)
			path := testbin.Need(t, program)
			rustup := confine.ParseEnv(os.Environ()).Place("RUSTUP_HOME", ".rustup")
			r.env = append(r.env, "PATH="+filepath.Dir(path)+":/usr/bin:/bin", "RUSTUP_HOME="+rustup, "npm_config_update_notifier=false")
			r.allows(script)
		})
	}
}
