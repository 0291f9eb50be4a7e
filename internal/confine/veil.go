package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// dataPlaces are where Linux, WSL and macOS keep people's files, and no part of the system.
	dataPlaces = `/home /root /srv /mnt /media /data /var/home /var/www /var/mail /var/backups /Users /Volumes`
	// systemPlaces are sometimes checkouts too, and nothing runs without them.
	systemPlaces = `/ /etc /usr /usr/local /opt /opt/homebrew /var`
	// systemPrograms hold hundreds of links, all to the system's own files.
	systemPrograms = `/bin /sbin /usr/bin /usr/sbin`
)

// veilData treats other places of private files as it does the user's directory,
// unless a rule has decided for them already.
func (rs *rules) veilData(checkouts []string) {
	for _, dir := range append(strings.Fields(dataPlaces), checkouts...) {
		if isDir(dir) && rs.at(resolve(dir)).access == visible && !slices.Contains(strings.Fields(systemPlaces), dir) {
			rs.add(veiled, dir)
		}
	}
	rs.show("/etc/resolv.conf") // under WSL, a link into /mnt
}

// showPath shows the programs that a directory of PATH holds or leads to.
func (rs *rules) showPath(dir string, user Env) {
	const windowsDrive = "/mnt/c" // slow to list, and its programs cannot run confined
	if !filepath.IsAbs(dir) || slices.Contains(strings.Fields(systemPrograms), dir) || within(dir, windowsDrive) {
		return
	}
	if rs.veils(dir) || within(dir, user.Place("", "")) {
		rs.showInstallation(dir, user)
		rs.show(dir)
		rs.showLinksIn(dir, user)
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if link := filepath.Join(dir, entry.Name()); entry.Type() == os.ModeSymlink && rs.veils(link) {
			rs.showProgram(link, user)
		}
	}
}

// veils reports whether a path, or what it leads to, lies in a veiled place.
func (rs rules) veils(path string) bool {
	target := resolve(path)
	return slices.ContainsFunc(rs, func(r rule) bool { return r.access == veiled && (within(path, r.path) || within(target, r.path)) })
}
