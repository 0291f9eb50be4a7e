package skill

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// Check reports whether Install has put the skill in dir, and whether that was
// this version's. A file that the user has edited since still counts.
func Check(dir string, edits Edits) (present, current bool) {
	listed, err := os.ReadFile(filepath.Join(dir, manifest))
	if err != nil {
		return false, false
	}
	current = true
	_ = fs.WalkDir(Files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if data := edits.read(name); !entry.IsDir() {
			_, err := os.Stat(filepath.Join(dir, filepath.FromSlash(name)))
			current = current && err == nil && strings.Contains(string(listed), protocol.Hash(data))
		}
		return nil
	})
	return true, current
}

// Remove undoes Install. It keeps any file that the user has edited or added.
func Remove(dir string) error {
	listed, err := os.ReadFile(filepath.Join(dir, manifest))
	if err != nil {
		return err
	}
	var dirs []string
	err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error { // dir may be a link
		if err != nil {
			return err
		}
		if entry.IsDir() {
			dirs = append(dirs, path)
		} else if data, _ := os.ReadFile(path); slices.Contains(strings.Fields(string(listed)), protocol.Hash(data)) {
			return errors.Join(os.Remove(path), putBack(path))
		}
		return nil
	})
	err = errors.Join(err, os.Remove(filepath.Join(dir, manifest)))
	for _, dir := range slices.Backward(dirs) {
		_ = os.Remove(dir) // only if it is empty
	}
	return err
}

// putBack restores the user's own file that an install last moved aside.
func putBack(path string) error {
	entries, err := os.ReadDir(filepath.Dir(path))
	var newest fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		isBackup := strings.HasPrefix(entry.Name(), filepath.Base(path)+".") && strings.HasSuffix(entry.Name(), ".bak")
		if err == nil && isBackup && (newest == nil || info.ModTime().After(newest.ModTime())) {
			newest = info
		}
	}
	if newest == nil {
		return err
	}
	return os.Rename(filepath.Join(filepath.Dir(path), newest.Name()), path)
}
