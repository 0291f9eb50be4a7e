package confine

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Places under the user's directory that hold secrets. They stay hidden even
// where what surrounds them is shown, or given back.
const (
	secretPlaces = `.ssh .gnupg .git-credentials .git-credential-cache .cache/git/credential .netrc .gcm
		.password-store .1password .docker .pypirc .gem/credentials .local/share/keyrings .local/share/kwalletd
		.local/state/syncthing .bash_history .zsh_history .local/share/fish/fish_history .mozilla
		Library/Keychains Library/Cookies .claude.json .claude.json.backup
		.aws .azure .kube .pgpass .vault-token .terraform.d .m2/settings.xml .gradle/gradle.properties`
	secretConfigs = `git/credentials gh hub glab-cli tea github-copilot op syncthing google-chrome chromium gcloud`
	claudeFiles   = `.claude.json .credentials.json settings.json backups projects history.jsonl ide sessions session-env shell-snapshots`
	codexFiles    = `auth.json config.toml history.jsonl sessions shell_snapshots`
	shellFiles    = `.profile .bashrc .bash_profile .zshenv .zshrc .zprofile .config/fish/config.fish`
)

// The patterns compile on first use, as every command links this package.
var (
	forgeVariable = pattern(`^(.*_)?(GH|GITHUB|GL|GITLAB|GLAB|GITEA|FORGEJO|BITBUCKET|GIT|AZURE_DEVOPS|CI_JOB|CARGO_REGISTRY|TWINE)_(.*_)?(TOKEN|PAT|PASSWORD|SECRET|KEY)(_.*)?$`)
	forgeToken    = pattern(`g(?:h[pousr]_|ithub_pat_|lpat-)[\w.-]{16,}`)
	gitSecret     = pattern(`(?i)(https?://)[^/@\s"']+(@)|(authorization: *|password *= *)[^\n"';]+`)
	keyElsewhere  = pattern(`(?im)(?:^\s*IdentityFile[ =]+|ssh\b.* -i *|store +--file[ =]+|^\s*(?:signingkey|cookiefile|sslkey) *= *)["']?([~/][^\s"']+)`)
	secretName    = pattern(`(?i)(^|_)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASS|PASSPHRASE|CREDENTIALS?|APIKEY|DSN)(_|$)|_(KEY|PAT|AUTH|AUTHTOKEN|PWD)$|^PGPASSWORD$`)
	urlPassword   = pattern(`(://)[^/@:\s"']*:[^/@\s"']+@`)
	urlUser       = pattern(`(://)[^/@\s"']+@`)
	secretLine    = pattern(`(?im)^[^=\n]*(_auth|token|password|secret|authident)[\w-]*["']?[ \t]*[=: ].*$`)
	variableName  = pattern(`\w+`)
	gitIncludes   = pattern(`(?i)\[include[^\n]*\][^\[]*`)
	gitPath       = pattern(`(?i)\bpath\s*=\s*"?([^\n"]+)`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func isCredential(name, value string) bool {
	return forgeVariable().MatchString(strings.ToUpper(name)) && !strings.HasPrefix(name, "GIT_CONFIG_") || forgeToken().MatchString(value)
}

// isSecret reports a variable that holds any other service's secret. A proxy's
// address may hold a password, but without it there is no network.
func isSecret(name, value string) bool {
	return secretName().MatchString(name) || urlPassword().MatchString(value) && !strings.HasSuffix(strings.ToUpper(name), "_PROXY")
}

// redactRegistries keeps a package manager's registries, and drops its logins.
func (e Env) redactRegistries(content []byte) []byte {
	return secretLine().ReplaceAll(urlUser().ReplaceAll(e.Redact(content), []byte("$1")), nil)
}

// isDoor reports a variable that leads to a program which would act for the
// command, or to another repository.
func isDoor(name string) bool {
	return slices.ContainsFunc(strings.Fields(`SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS GIT_ASKPASS GIT_SSH GIT_DIR GIT_WORK_TREE
		GIT_INDEX_FILE GPG_AGENT_INFO DBUS_ DISPLAY WAYLAND_DISPLAY XAUTHORITY TMUX VSCODE_ DOCKER_HOST WSL_INTEROP`),
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Redact returns a settings file without the tokens of code hosts: those that
// look like one, and those that this environment holds.
func (e Env) Redact(content []byte) []byte {
	for name, value := range e {
		if len(value) >= 12 && isCredential(name, value) {
			content = bytes.ReplaceAll(content, []byte(value), []byte("hidden"))
		}
	}
	return forgeToken().ReplaceAll(content, []byte("hidden"))
}

func (e Env) redactGitConfig(content []byte) []byte {
	return gitSecret().ReplaceAll(e.Redact(content), []byte("${1}${3}hidden${2}"))
}

// credentials returns the rules that keep the user's known secrets away.
func credentials(user Env) rules {
	var rs rules
	dir, config, cargo := user.Place("", ""), user.Place("XDG_CONFIG_HOME", ".config"), user.Place("CARGO_HOME", ".cargo")
	rs.add(hidden, under(dir, secretPlaces)...)
	rs.add(hidden, under(config, secretConfigs)...)
	rs.add(hidden, under(cargo, "credentials credentials.toml")...)
	rs.add(hidden, user["GH_CONFIG_DIR"], user["GLAB_CONFIG_DIR"], user["GNUPGHOME"], user["NETRC"], user["SSH_AUTH_SOCK"])
	// The coding tools' settings and transcripts hold tokens too.
	rs.add(hidden, under(user.Place("CLAUDE_CONFIG_DIR", ".claude"), claudeFiles)...)
	rs.add(hidden, under(user.Place("CODEX_HOME", ".codex"), codexFiles)...)
	rs.add(hidden, filepath.Join(user.Place("XDG_DATA_HOME", ".local/share"), "opencode"))

	// Keys may lie elsewhere, with a link or a setting that leads there.
	keys, _ := os.ReadDir(filepath.Join(dir, ".ssh"))
	for _, key := range keys {
		if key.Type() == os.ModeSymlink {
			rs.add(hidden, filepath.Join(dir, ".ssh", key.Name()))
		}
	}
	settings, _ := os.ReadFile(filepath.Join(dir, ".ssh", "config"))
	settings = append(settings, "\n"+user["GIT_SSH_COMMAND"]+"\n"...)

	for _, path := range gitConfigs(user) {
		settings = append(append(settings, rs.addRedacted(path, user.redactGitConfig)...), '\n')
	}
	for _, path := range registrySettings(user) {
		rs.addRedacted(path, user.redactRegistries)
	}
	rs.add(hidden, namedPaths(keyElsewhere(), settings, dir, dir)...)
	rs.add(hidden, under(dir, shellFiles)...)
	return rs
}

// addRedacted adds a rule if the file holds a secret. It returns the file.
func (rs *rules) addRedacted(path string, redact func([]byte) []byte) []byte {
	content, _ := os.ReadFile(path)
	if clean := redact(content); !bytes.Equal(clean, content) {
		rs.insert(rule{path: resolve(path), access: redacted, content: clean})
	}
	return content
}

func under(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func namedPaths(pattern *regexp.Regexp, content []byte, user, base string) (paths []string) {
	for _, match := range pattern.FindAllSubmatch(content, -1) {
		path := strings.TrimSpace(string(match[1]))
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(user, rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		paths = append(paths, path)
	}
	return paths
}
