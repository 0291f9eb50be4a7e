package feed

import (
	"os"
	"path/filepath"
	"strings"
)

// A spot is a path whose changes mean one thing. All but a followed file are
// directories.
type spot struct {
	path  string
	topic string
	kind  Kind
}

type followed struct{ topic, file string }

// A rule names a directory, or with a last part of "*" each one in a directory.
type rule struct {
	path string
	kind Kind
}

// Handled mail and packs are left out: they are most of the files, and nothing
// enters them without leaving a directory that is here.
var (
	homeRules = []rule{
		{"node", Node}, {"node/held", Mail | Node}, {"keys", Settings}, {"drafts", Drafts}, {"drafts/*", Drafts},
		{"own", Settings}, {"own/approval", Settings}, {"own/posts", Own}, {"own/records", Own},
		{"own/records/signed", Own}, {"own/records/memory", Memory},
	}
	fleetRules = []rule{
		{".", Fleets}, {"records", Records}, {"records/signed", Records}, {"posts", Posts}, {"agents", Agents}, {"listening", Agents},
		{"records/memory", Memory}, {"records/claims", Claims}, {"context", Context}, {"seen", Mail}, {"inbox", Mail},
	}
	inboxRules = []rule{{"inbox/*", Mail}}
)

// spots lists what to watch as things stand, the most wanted first.
func (p Places) spots() []spot {
	spots := []spot{{p.Root, "", Fleets}, {p.Home, "", Settings}}
	spots = expand(spots, p.Home, "", homeRules)
	fleets := directoriesIn(p.Root) // one that is still arriving is no fleet yet
	if p.Fleet != "" {
		fleets = append(fleets, p.Fleet)
	}
	for _, rules := range [][]rule{fleetRules, inboxRules} {
		for _, dir := range fleets {
			spots = expand(spots, dir, filepath.Base(dir), rules)
		}
	}
	return spots
}

func expand(spots []spot, dir, topic string, rules []rule) []spot {
	for _, rule := range rules {
		path := filepath.Join(dir, filepath.FromSlash(rule.path))
		if filepath.Base(path) == "*" {
			for _, each := range directoriesIn(filepath.Dir(path)) {
				spots = append(spots, spot{each, topic, rule.kind})
			}
		} else if isDir(path) {
			spots = append(spots, spot{path, topic, rule.kind})
		}
	}
	return spots
}

func directoriesIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // the viewer's own read reports it
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !unfinished(entry.Name()) && (entry.IsDir() || isDir(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// unfinished reports whether a name is that of a lock, or of a file on its way
// to another name. A viewer's own reads make some of them.
func unfinished(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~syncthing~") ||
		name == "lock" || filepath.Ext(name) == ".lock" || filepath.Ext(name) == ".new"
}
