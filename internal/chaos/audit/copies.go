package audit

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// conflicts also looks where a node sets files aside or keeps old ones.
func (e *Evidence) conflicts() (found breaches) {
	for _, m := range e.Machines {
		for _, top := range []string{m.Fleet, filepath.Join(m.Home, "own")} {
			_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
				if strings.Contains(filepath.Base(path), ".sync-conflict-") {
					found.add("%s", path)
				}
				return nil
			})
		}
	}
	return found
}

// synced returns the hash of each file that every machine should have.
func synced(fleet string) map[string][sha256.Size]byte {
	hashes := map[string][sha256.Size]byte{}
	_ = fs.WalkDir(os.DirFS(fleet), ".", func(path string, entry fs.DirEntry, err error) error {
		if local := path != "." && err == nil && entry.Name()[0] == '.'; local && entry.IsDir() {
			return fs.SkipDir
		} else if data, err := os.ReadFile(filepath.Join(fleet, path)); err == nil && !local {
			hashes[path] = sha256.Sum256(data)
		}
		return nil
	})
	return hashes
}

// Differences compares each machine's files, and what its commands say, with the first's.
func (e *Evidence) Differences() []string {
	var found breaches
	first := e.Machines[0]
	want := synced(first.Fleet)
	for _, m := range e.Machines[1:] {
		has := synced(m.Fleet)
		for path, hash := range want {
			if other, there := has[path]; !there {
				found.add("%s has %s, and %s has not", first.Name, path, m.Name)
			} else if other != hash {
				found.add("%s and %s differ in %s", first.Name, m.Name, path)
			}
			delete(has, path)
		}
		for path := range has {
			found.add("%s has %s, and %s has not", m.Name, path, first.Name)
		}
		for command, says := range first.Says {
			if says == "" || m.Says[command] != says {
				at := 0
				for at < min(len(says), len(m.Says[command])) && says[at] == m.Says[command][at] {
					at++
				}
				at = max(0, at-100)
				found.add("`fleet %s` says %.200q on %s, and %.200q on %s", command, says[at:], first.Name, m.Says[command][at:], m.Name)
			}
		}
	}
	return found
}
