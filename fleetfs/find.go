package fleetfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IsFleet reports whether dir is a fleet, which it is when it has agents/.
func IsFleet(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, agentsDir))
	return err == nil && info.IsDir()
}

// Enclosing returns the fleet that holds dir, an absolute path. It asks for
// more than IsFleet, since many code repositories have an agents/ of their own.
func Enclosing(dir string) (string, bool) {
	return searchUp(dir, func(dir string) bool {
		return IsFleet(dir) && exists(filepath.Join(dir, inboxDir))
	})
}

// Topics lists the fleets directly under root, in order.
func Topics(root string) ([]string, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var topics []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && IsFleet(filepath.Join(root, entry.Name())) {
			topics = append(topics, entry.Name())
		}
	}
	return topics, nil
}

func searchUp(dir string, found func(dir string) bool) (string, bool) {
	for !found(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
