package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// What builds need from the user's directory, beyond the programs on PATH.
const (
	toolchains = `.rustup .pyenv .rbenv .nodenv .goenv .nvm .volta .asdf .sdkman .ghcup .opam .rvm .nix-profile
		.local/share/mise .local/share/fnm .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx
		.tool-versions .python-version .config/mise/config.toml .config/git/ignore .config/git/attributes`
	toolchainVariables = `GOROOT RUSTUP_HOME JAVA_HOME PYENV_ROOT NVM_DIR VIRTUAL_ENV CONDA_PREFIX ANDROID_HOME DOTNET_ROOT
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT CARGO_HTTP_CAINFO`
)

var (
	namedFile = pattern(`(?im)^\s*(?:excludesfile|attributesfile|sslcainfo|cafile|cainfo|cert) *= *["']?([~/][^\n"']+)`)
	anyPath   = pattern(`(?:~|\$HOME|\$\{HOME\})?/[^\s"'\\;]+`)
)

// show makes a veiled path readable, unless it is a secret.
func (rs *rules) show(path string) {
	if !filepath.IsAbs(path) {
		return
	} else if _, err := os.Stat(path); err != nil {
		return
	}
	if r := rs.at(resolve(path)); r.access == veiled && r.path != resolve(path) {
		rs.add(visible, path)
	}
	rs.keepLinks(path)
}

// keepLinks brings back the symlinks by which a path is reached.
func (rs *rules) keepLinks(path string) {
	for ; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if _, broken := os.Stat(path); err != nil || broken != nil {
			continue
		}
		dir := resolve(filepath.Dir(path))
		if link := filepath.Join(dir, filepath.Base(path)); rs.at(link).access == veiled {
			rs.insert(rule{path: link, access: linked, content: []byte(target)})
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		rs.keepLinks(target)
	}
}

func (rs *rules) showToolchains(user Env) {
	for _, path := range under(user.Place("", ""), toolchains) {
		rs.show(path)
	}
	for name := range strings.FieldsSeq(toolchainVariables) {
		rs.show(user[name])
	}
	for _, dir := range filepath.SplitList(user["PATH"]) {
		rs.showPath(dir, user)
	}
}

// showLinksIn shows what a directory's symlinks lead to, as installers and
// dotfile managers leave little else there.
func (rs *rules) showLinksIn(dir string, user Env) {
	if !filepath.IsAbs(dir) || resolve(dir) == resolve(user.Place("", "")) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == os.ModeSymlink {
			rs.showProgram(filepath.Join(dir, entry.Name()), user)
		}
	}
}

// showProgram shows a file with the package that it is part of.
func (rs *rules) showProgram(path string, user Env) {
	if !filepath.IsAbs(path) {
		return
	}
	const packages = "/node_modules/"
	if prefix, _, found := strings.Cut(resolve(path), packages); found {
		rs.show(prefix + packages)
	}
	rs.showInstallation(filepath.Dir(resolve(path)), user)
	rs.show(path)
}

// showInstallation shows what surrounds a bin directory. Where that is a
// checkout, or holds every program's data, it shows only the libraries.
func (rs *rules) showInstallation(bin string, user Env) {
	if filepath.Base(bin) != "bin" {
		return
	}
	prefix := filepath.Dir(filepath.Clean(bin))
	_, err := os.Stat(filepath.Join(prefix, ".git"))
	isShared := slices.Contains([]string{resolve(user.Place("", "")), resolve(user.Place("", ".local"))}, resolve(prefix))
	if err != nil && !isShared && isDir(filepath.Join(prefix, "lib")) {
		rs.show(prefix)
	}
	for _, path := range under(prefix, "bin lib lib64 libexec") {
		rs.show(path)
	}
}

// showSettings shows those of git and the package managers. One that holds no
// secret is copied too, so that a login during the run stays out.
func (rs *rules) showSettings(user Env) {
	for _, path := range append(gitConfigs(user), registrySettings(user)...) {
		content, err := os.ReadFile(path)
		if err == nil && rs.at(resolve(path)).access == veiled {
			rs.insert(rule{path: resolve(path), access: visible, content: content})
		}
		rs.keepLinks(path)
		for _, named := range namedPaths(namedFile(), content, user.Place("", ""), "") {
			rs.show(named)
		}
	}
}

// ProgramsIn returns the programs and scripts that a tool's settings name.
func (e Env) ProgramsIn(settings []byte) (paths []string) {
	dir := e.Place("", "")
	expand := strings.NewReplacer("~/", dir+"/", "$HOME/", dir+"/", "${HOME}/", dir+"/")
	named := anyPath().FindAllString(string(settings), -1)
	slices.Sort(named)
	for _, path := range slices.Compact(named) {
		if path = expand.Replace(path); !within(path, dir) {
			continue
		}
		isScript := slices.Contains([]string{".sh", ".py", ".js", ".mjs", ".ts", ".rb"}, filepath.Ext(path))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (isScript || info.Mode()&0o100 != 0) {
			paths = append(paths, path)
		}
	}
	return paths
}
