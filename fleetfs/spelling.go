package fleetfs

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// macOS and Windows take two names that differ only in case for one.

// asStored respells the last part of a path as its directory has it. A fleet's
// name is in every signature, so `--fleet Shop` must not make another of shop.
func asStored(dir string) string {
	if runtime.GOOS == "linux" {
		return dir
	}
	if stored := otherSpelling(siblings(dir), filepath.Base(dir)); stored != "" && exists(dir) {
		return filepath.Join(filepath.Dir(dir), stored)
	}
	return dir
}

func siblings(path string) (names []string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// otherSpelling returns the one of names that is name in another case, unless name is among them.
func otherSpelling(names []string, name string) string {
	if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 && !slices.Contains(names, name) {
		return names[i]
	}
	return ""
}

// checkSpelling refuses a new name that would not sync to every system.
func checkSpelling(names []string, name string) error {
	if other := otherSpelling(names, name); other != "" {
		return fmt.Errorf("%s differs only in case from %s, and macOS and Windows cannot hold both: use that one, or another name", name, other)
	}
	return nil
}
