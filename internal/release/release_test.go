//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/internal/testbin"
)

func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "MAKEFLAGS=", "GIT_CONFIG_GLOBAL="+os.DevNull, "LC_ALL=C")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
	return string(output)
}

// Each way to install runs the demo: two machines pair, their agents exchange
// work, and a lead has a change written and landed.
func TestEveryWayToInstall(t *testing.T) {
	dir := t.TempDir()
	if _, err := os.Stat(filepath.Join(testbin.Module(), ".git")); err != nil {
		testbin.Missing(t, "a git checkout")
	}
	// The work tree as it is, with what is not committed yet.
	shell(t, testbin.Module(), `go build -o "$1/demo" ./examples/demo
		mkdir "$1/origin"
		git ls-files -z -co --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$1/origin"
		cd "$1/origin" && git init -q && git add -f . && git -c user.name=test -c user.email=test@example.com commit -qm all
		git clone -q "file://$1/origin" "$1/clone" && git -C "$1/clone" remote remove origin`, dir)
	clone := filepath.Join(dir, "clone")
	commit := strings.TrimSpace(shell(t, clone, "git rev-parse HEAD"))
	works := func(t *testing.T, bin, version string) {
		t.Helper()
		require.Contains(t, shell(t, dir, `"$1/fleet" version`, bin), "fleet "+version+" (protocol")
		require.Contains(t, shell(t, dir, `./demo "$1"`, bin), "landed")
	}

	t.Run("go install", func(t *testing.T) {
		shell(t, clone, `GOBIN="$1/gobin" go install ./cmd/...`, dir)
		t.Parallel() // only now, so that the next build finds all compiled
		works(t, filepath.Join(dir, "gobin"), fleet.Version)
	})
	t.Run("make dist", func(t *testing.T) {
		t.Parallel()
		goreleaser := testbin.Need(t, "goreleaser")
		shell(t, clone, `make dist GORELEASER="$1" TARGETS="linux_$2" DISTFLAGS= && cd dist && sha256sum -c checksums.txt`, goreleaser, runtime.GOARCH)
		version := fleet.Version + "-dev.g" + commit[:7]
		t.Run("archive", func(t *testing.T) {
			t.Parallel()
			name := "fleet_" + version + "_linux_" + runtime.GOARCH
			shell(t, dir, `tar -xf "clone/dist/$1.tar.gz"`, name)
			top := filepath.Join(dir, name)
			works(t, top, version)
			checkExtras(t, top, "completions/fleet.bash", "man/man1", ".")
		})
		t.Run("deb", func(t *testing.T) {
			t.Parallel()
			const dpkg = `PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/system" --log=/dev/null --force-not-root --force-depends `
			testbin.Need(t, "dpkg")
			shell(t, dir, "mkdir -p system/var/lib/dpkg/updates && touch system/var/lib/dpkg/status && "+dpkg+"-i clone/dist/*.deb")
			usr := filepath.Join(dir, "system", "usr")
			works(t, filepath.Join(usr, "bin"), version)
			checkExtras(t, usr, "share/bash-completion/completions/fleet", "share/man/man1", "share/doc/fleet")
			shell(t, dir, dpkg+"--purge fleet")
			require.NoDirExists(t, usr)
		})
	})
}

func checkExtras(t *testing.T, top, completion, man, docs string) {
	t.Helper()
	const complete = `PATH="$PWD:$PWD/bin:$PATH" bash -c '. "$0" && complete -p fleet && fleet __complete tra' "$1"`
	require.Regexp(t, `(?s)__start_fleet.*\ntrain\t`, shell(t, top, complete, completion))
	require.Regexp(t, `(?s)FLEET-TRAIN-ADD.*--repo.*EXAMPLE`, shell(t, top, `gzip -dc "$1/fleet-train-add.1.gz"`, man))
	require.FileExists(t, filepath.Join(top, docs, "docs", "install.md"))
	notices := shell(t, top, `cat "$1/THIRD-PARTY-NOTICES.txt"`, docs)
	require.Contains(t, notices, "https://github.com/syncthing/syncthing/tree/v")
	require.Regexp(t, `\ngithub.com/syncthing/syncthing v\S+ \(MPL-2.0`, notices)
	for line := range strings.Lines(shell(t, top, `go version -m "$(ls fleetd bin/fleetd 2>/dev/null)"`)) {
		if words := strings.Fields(line); words[0] == "dep" {
			require.True(t, strings.Contains(notices, "\n"+words[1]+" "+words[2]), "no notice for %s", words[1])
		}
	}
}
