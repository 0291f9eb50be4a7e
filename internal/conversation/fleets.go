package conversation

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
)

// joinedFile lists the fleets outside the root that conversations have joined.
// A hook is given no --dir, and could not find them otherwise.
const joinedFile = ".joined-fleets"

// lists are the places for that file. A sandbox may allow only the second.
func lists() (paths []string) {
	for _, place := range []func() (string, error){home.Dir, home.Root} {
		if dir, err := place(); err == nil {
			paths = append(paths, filepath.Join(dir, joinedFile))
		}
	}
	return paths
}

// readList is wary, as others can write to the root.
func readList(path string) []string {
	const longest = 1 << 20
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return nil
	}
	text, _ := durable.Read(path)
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// fleetDirs returns every directory that may be a fleet with a tie in it.
func fleetDirs() (dirs []string) {
	if root, err := home.Root(); err == nil {
		topics, _ := fleetfs.Topics(root)
		for _, topic := range topics {
			dirs = append(dirs, filepath.Join(root, topic))
		}
	}
	var elsewhere []string
	if dir := os.Getenv("FLEET_DIR"); dir != "" {
		elsewhere = append(elsewhere, dir)
	}
	for _, list := range lists() {
		elsewhere = append(elsewhere, readList(list)...)
	}
	for _, dir := range elsewhere {
		if dir, err := home.Abs(dir); err == nil && !holds(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// holds sees through symlinks, or a fleet's mail would be announced twice.
func holds(dirs []string, dir string) bool {
	return slices.ContainsFunc(dirs, func(other string) bool { return home.SamePlace(dir, other) })
}

// remember makes sure that hooks will find a fleet, if it can.
func remember(dir string) {
	if root, err := home.Root(); err == nil && filepath.Dir(dir) == root {
		return
	}
	_, _ = home.Create()
	for _, list := range lists() {
		if slices.Contains(readList(list), dir) {
			return
		}
		if file, err := os.OpenFile(list, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
			_, _ = file.WriteString(dir + "\n")
			_ = file.Close()
			return
		}
	}
}
