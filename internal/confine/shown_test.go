//go:build unix

package confine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/confine"
)

func (r *rig) link(name, target string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	require.NoError(r, os.Symlink(target, r.path(name)))
}

func (r *rig) program(name, script string) {
	r.write(name, "#!/bin/sh\n"+script)
	require.NoError(r, os.Chmod(r.path(name), 0o700))
}

func TestTheUsersFilesAndSecretsAreHiddenWithoutAList(t *testing.T) {
	r := newRig(t)
	r.needLinux()
	for _, name := range []string{".aws/credentials", ".config/unheard-of/token", ".local/share/app/login", "Documents/tax", "shop/.env", "shop/.git/config", ".zshrc"} {
		r.write(name, "SECRET")
	}
	r.program("shop/bin/run", "")
	r.program(".local/bin/other", "")
	r.write("shop/lib/code", "")
	r.write(".npmrc", "registry=https://npm.example.com/\n//npm.example.com/:_authToken=SECRET\n")
	r.write(".config/pip/pip.conf", "[global]\nindex-url = https://me:SECRET@pip.example.com/simple\n")
	r.write(".cargo/config.toml", "[registries.ours]\nindex = \"https://cargo.example.com\"\ntoken = \"SECRET\"\n")
	r.env = append(r.env, "PATH="+r.path("shop/bin")+":"+r.path(".local/bin")+":"+r.user+":/usr/bin:/bin", "HTTPS_PROXY=http://me:needed@127.0.0.1:1",
		"AWS_SECRET_ACCESS_KEY=SECRET", "NPM_TOKEN=SECRET", "STRIPE_KEY=SECRET", "DATABASE_URL=postgres://me:SECRET@db/shop")

	output := r.allows("env; grep -Rsh . ~/ $CARGO_HOME/config.toml || true")
	require.NotContains(t, output, "SECRET")
	for _, kept := range []string{"registry=https://npm.example.com/", "https://pip.example.com/simple", "https://cargo.example.com", "me:needed@"} {
		require.Contains(t, output, kept)
	}

	r.policy.Read, r.policy.Keep = []string{r.path(".npmrc"), r.path("shop/.env")}, []string{"AWS_*"}
	r.allows("grep SECRET ~/.npmrc; grep SECRET ~/shop/.env; test $AWS_SECRET_ACCESS_KEY")
}

func TestProgramsInTheUsersDirectoryStillRun(t *testing.T) {
	r := newRig(t)
	r.program("sdk/v2/bin/compiler", "cat ~/sdk/current/data")
	r.write("sdk/v2/lib/library", "")
	r.write("sdk/v2/data", "sdk ")
	r.link("sdk/current", "v2")
	r.program(".npm-global/lib/node_modules/tool/cli", "cat ~/.npm-global/lib/node_modules/dependency")
	r.write(".npm-global/lib/node_modules/dependency", "npm ")
	r.link(".local/bin/tool", "../../.npm-global/lib/node_modules/tool/cli")
	r.program(".pyenv/shims/snake", "cat ~/.pyenv/version")
	r.write(".pyenv/version", "shim ")
	r.program("scripts/guard", "printf 'hook '")
	r.write("dotfiles/ignore", "*.log\n")
	r.write("dotfiles/git", "[core]\n\texcludesFile = ~/.gitignore\n")
	r.link(".gitignore", "dotfiles/ignore")
	r.link(".config/git/config", "../../dotfiles/git")
	r.env = append(r.env, "PATH="+r.path("sdk/current/bin")+":"+r.path(".local/bin")+":"+r.path(".pyenv/shims")+":/usr/bin:/bin")
	r.policy.Show = confine.ParseEnv(r.env).ProgramsIn([]byte(`{"command": "~/scripts/guard --config ~/dotfiles/ignore"}`))
	require.Equal(t, []string{r.path("scripts/guard")}, r.policy.Show)

	require.Equal(t, "sdk npm shim hook a.log\n", r.allows("compiler; tool; snake; ~/scripts/guard; git init -q; git check-ignore a.log"))
}

func TestFilesOutsideTheUsersDirectoryAreHiddenToo(t *testing.T) {
	r := newRig(t)
	r.needLinux()
	r.allows(`test -z "$(find /home /root /srv -mindepth 1 -maxdepth 1 -type f)"; test ! -e /etc/resolv.conf || cat /etc/resolv.conf`)

	// This package's source stands for a checkout that is neither in ~ nor in /tmp.
	checkout, err := os.Getwd()
	require.NoError(t, err)
	r.policy.Checkouts = []string{checkout, "/etc"}
	r.env = append(r.env, "CHECKOUT="+checkout, "PATH="+filepath.Join(checkout, "testdata", "bin")+":/usr/bin:/bin")
	r.refuses(`cat "$CHECKOUT/policy.go"`)
	require.Equal(t, "built\n", r.allows("build; test -r /etc/passwd"))
	r.policy.Read = []string{filepath.Dir(checkout)}
	r.allows(`cat "$CHECKOUT/policy.go"`)
}
