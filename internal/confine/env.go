package confine

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Env is an environment, by name.
type Env map[string]string

// ParseEnv reads the form that os/exec takes, in which the last value wins.
func ParseEnv(list []string) Env {
	env := Env{}
	for _, variable := range list {
		if name, value, ok := strings.Cut(variable, "="); ok && name != "" {
			if runtime.GOOS == "windows" { // where Path is PATH
				name = strings.ToUpper(name)
			}
			env[name] = value
		}
	}
	return env
}

// List returns the form that os/exec takes. It is never nil, which would
// stand for our own environment.
func (e Env) List() []string {
	list := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}

// Place returns the path in a variable, else one under the user's directory.
func (e Env) Place(variable, underUser string) string {
	user := cmp.Or(e["HOME"], e["USERPROFILE"])
	if user == "" {
		user, _ = os.UserHomeDir()
	}
	return cmp.Or(e[variable], filepath.Join(user, underUser))
}

// NamedIn returns the variables that a tool's settings mention, and so need.
// The tokens of code hosts are never among them.
func (e Env) NamedIn(settings []byte) (names []string) {
	for name, value := range e {
		if isSecret(name, value) && !isCredential(name, value) && slices.Contains(variableName().FindAllString(string(settings), -1), name) {
			names = append(names, name)
		}
	}
	return names
}

func (e Env) withoutCredentials(keep []string) Env {
	kept := Env{}
	for name, value := range e {
		switch {
		case strings.HasPrefix(name, "GIT_CONFIG_"): // git counts them
			kept[name] = string(e.redactGitConfig([]byte(value)))
		case slices.ContainsFunc(keep, func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }),
			!isCredential(name, value) && !isSecret(name, value) && !isDoor(name):
			kept[name] = value
		}
	}
	// The keys that sign are hidden, and a commit must not fail for that.
	count, _ := strconv.Atoi(kept["GIT_CONFIG_COUNT"])
	for _, key := range []string{"commit.gpgsign", "tag.gpgsign"} {
		kept["GIT_CONFIG_KEY_"+strconv.Itoa(count)], kept["GIT_CONFIG_VALUE_"+strconv.Itoa(count)] = key, "false"
		count++
	}
	kept["GIT_CONFIG_COUNT"], kept["GIT_TERMINAL_PROMPT"] = strconv.Itoa(count), "0"
	return kept
}

// useCache points the build tools at one directory.
func (e Env) useCache(dir string) {
	userCargo := e.Place("CARGO_HOME", ".cargo")
	for variable, name := range map[string]string{
		"XDG_CACHE_HOME": "xdg", "GOCACHE": "go-build", "GOPATH": "go", "GOMODCACHE": "go/pkg/mod",
		"npm_config_cache": "npm", "npm_config_store_dir": "pnpm", "YARN_CACHE_FOLDER": "yarn", "BUN_INSTALL_CACHE_DIR": "bun",
		"CARGO_HOME": "cargo", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv", "CCACHE_DIR": "ccache", "GRADLE_USER_HOME": "gradle",
	} {
		e[variable] = filepath.Join(dir, name)
	}
	for _, elsewhere := range []string{"NPM_CONFIG_CACHE", "CARGO_TARGET_DIR", "GOBIN", "GOTMPDIR"} {
		delete(e, elsewhere)
	}
	// Cargo keeps its settings with its cache. Confined code can leave
	// symlinks there, hence the root; it fails if the link is in place.
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		_ = root.Mkdir("cargo", 0o700)
		_ = root.Symlink(filepath.Join(userCargo, "config.toml"), "cargo/config.toml")
	}
}
