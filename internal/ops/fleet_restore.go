package ops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/trash"
	"github.com/fleetfs/fleet/protocol"
)

// RestoreInput picks from the files that other machines deleted or overwrote.
type RestoreInput struct {
	Path    string // a file or a directory in the fleet
	Version int    // of one file, counting back from 1; 0 is the latest
	Since   time.Duration
}

// Versions lists what can be restored, oldest first.
func (s *Session) Versions(in RestoreInput) ([]trash.Version, error) {
	root, path, err := s.openTrash(in.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	versions, err := versionsSince(root, path, in.Since)
	if in.Path == "" {
		versions = slices.DeleteFunc(versions, func(v trash.Version) bool { return isRoutine(root, v) })
	}
	return versions, err
}

// isRoutine is true of what fleet itself rewrites or removes all day, which would
// bury the file that someone has lost.
func isRoutine(root *os.Root, version trash.Version) bool {
	dir, _, _ := strings.Cut(version.Path, "/")
	_, missing := root.Lstat(version.Path)
	return dir == "listening" || dir == "posts" || dir == "seen" || dir == "agents" && missing == nil
}

// Restore puts back one file, or every missing file under a directory.
func (s *Session) Restore(in RestoreInput) ([]trash.Version, error) {
	root, path, err := s.openTrash(in.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	versions, err := versionsSince(root, path, in.Since)
	switch {
	case err != nil:
		return nil, err
	case len(versions) == 0:
		return nil, fmt.Errorf("this machine has no earlier version of %.200q: each machine keeps, for %d days, what the others deleted or overwrote, so try another",
			path, trash.Days)
	case in.Version < 0, in.Version > len(versions), in.Version != 0 && versions[0].Path != path:
		return nil, fmt.Errorf("--version picks one of the versions of one file: see `fleet restore --list %s`", path)
	case versions[0].Path == path:
		chosen := versions[len(versions)-cmp.Or(in.Version, 1)]
		return []trash.Version{chosen}, trash.Restore(root, chosen)
	}
	restored, met := []trash.Version{}, map[string]bool{}
	for _, version := range slices.Backward(versions) {
		latest := !met[version.Path]
		met[version.Path] = true
		if _, err := root.Lstat(version.Path); latest && os.IsNotExist(err) && !wasMeantToGo(root, version) {
			if err := trash.Restore(root, version); err != nil {
				return nil, err
			}
			restored = append(restored, version)
		}
	}
	return restored, nil
}

// wasMeantToGo is true of conflict copies, passing notices, and the cards of tasks that had ended.
func wasMeantToGo(root *os.Root, version trash.Version) bool {
	dir, name, _ := strings.Cut(version.Path, "/")
	if _, isConflict := protocol.ConflictOriginal(filepath.Base(version.Path)); isConflict || dir == "listening" || dir == "posts" {
		return true
	} else if dir != "agents" {
		return false
	}
	data, _ := version.Read(root)
	card, _ := protocol.ParseCard(strings.TrimSuffix(name, ".yml"), data)
	return card.Wake == protocol.WakeNode && card.Status == protocol.Offline
}

func versionsSince(root *os.Root, path string, since time.Duration) ([]trash.Version, error) {
	versions, err := trash.List(root, path)
	return slices.DeleteFunc(versions, func(v trash.Version) bool { return since > 0 && time.Since(v.Replaced) > since }), err
}

func (s *Session) openTrash(path string) (*os.Root, string, error) {
	fleet, err := s.Fleet()
	if err != nil {
		return nil, "", err
	}
	if within, err := filepath.Rel(fleet.Dir(), path); err == nil && filepath.IsAbs(path) {
		path = within
	}
	if path = filepath.Clean(path); !filepath.IsLocal(path) {
		return nil, "", fmt.Errorf("%.200q is not in the fleet: give a path such as context/api--plan.md", path)
	}
	root, err := os.OpenRoot(fleet.Dir())
	return root, filepath.ToSlash(path), err
}
