package confine

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
)

// gitConfigs returns the user's git settings, with all that they include.
func gitConfigs(user Env) []string {
	dir := user.Place("", "")
	paths := []string{filepath.Join(dir, ".gitconfig"), filepath.Join(user.Place("XDG_CONFIG_HOME", ".config"), "git", "config"), user["GIT_CONFIG_GLOBAL"], "/etc/gitconfig"}
	for i := 0; i < len(paths); i++ {
		content, _ := os.ReadFile(paths[i])
		includes := bytes.Join(gitIncludes().FindAll(content, -1), []byte("\n"))
		for _, included := range namedPaths(gitPath(), includes, dir, filepath.Dir(paths[i])) {
			if !slices.ContainsFunc(paths, func(known string) bool { return resolve(known) == resolve(included) }) {
				paths = append(paths, included)
			}
		}
	}
	return paths
}

// registrySettings returns the files that tell package managers where to fetch from.
func registrySettings(user Env) []string {
	return slices.Concat(
		under(user.Place("", ""), ".npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .condarc .gemrc"),
		under(user.Place("XDG_CONFIG_HOME", ".config"), "go/env pip/pip.conf uv/uv.toml pnpm/rc"),
		under(user.Place("CARGO_HOME", ".cargo"), "config.toml"),
		[]string{user.Place("", "Library/Application Support/go/env"), user["GOENV"], user["PIP_CONFIG_FILE"], user["NPM_CONFIG_USERCONFIG"]},
	)
}
