package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type access int

// Of two rules for one path, the later in this list wins.
const (
	scratch  access = iota // empty, and the command's own
	veiled                 // the user's directory, and its like: empty, but for what other rules show
	linked                 // a symlink in it, on the way to something that is shown
	visible                // read-only, like the machine at large
	readable               // read-only by the policy's word, so its sockets work too
	writable
	redacted // a file, read-only and without its secrets
	hidden
)

type rule struct {
	path    string
	access  access
	content []byte // of a file that is shown as a copy, or a link's target
}

// rules holds paths without symlinks, outermost first.
type rules []rule

func (p *Policy) rules(user Env) rules {
	var rs rules
	if dir := resolve(user.Place("", "")); dir != filepath.Dir(dir) {
		rs.add(veiled, dir)
	}
	rs.add(hidden, p.Home)
	rs.add(hidden, p.Hide...)
	rs.add(readable, p.Read...)
	rs.add(writable, p.Write...)
	rs.add(writable, p.Temp, p.Cache)
	if p.ReadOnly {
		rs.add(readable, p.Dir)
	} else {
		rs.add(writable, p.Dir)
	}
	rs.veilData(p.Checkouts)
	for _, secret := range credentials(user) {
		// Naming the very path is how an owner gives one back.
		if rs.at(secret.path).path != secret.path {
			rs.insert(secret)
		}
	}
	rs.showToolchains(user)
	rs.showSettings(user)
	for _, path := range p.Show {
		rs.showProgram(path, user)
		rs.showLinksIn(path, user)
	}
	for _, path := range slices.Concat(p.Read, p.Write, []string{p.Dir, p.Temp, p.Cache, user.Place("", "")}) {
		rs.keepLinks(path)
	}
	return rs
}

func (rs *rules) add(access access, paths ...string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			rs.insert(rule{path: resolve(path), access: access})
		}
	}
}

func (rs *rules) insert(r rule) {
	i := slices.IndexFunc(*rs, func(other rule) bool {
		return other.path > r.path || other.path == r.path && other.access > r.access
	})
	if i < 0 {
		i = len(*rs)
	}
	*rs = slices.Insert(*rs, i, r)
}

// at returns the rule that decides for a path.
func (rs rules) at(path string) rule {
	for _, r := range slices.Backward(rs) {
		if within(path, r.path) {
			return r
		}
	}
	return rule{path: "/", access: visible}
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// resolve follows symlinks, in as much of a path as exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
