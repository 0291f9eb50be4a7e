package ops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/protocol"
)

// Keyed is the input of a verb that takes only a retry key.
type Keyed struct {
	Key string `json:"key,omitempty"`
}

// KeyedRef names a steer or a need, by its id or the start of that.
type KeyedRef struct {
	ID  string `json:"id"`
	Key string `json:"key,omitempty"`
}

// Nothing is the result of a verb that has none.
type Nothing struct{}

// byPrefix finds the one item whose id starts with what was typed.
func byPrefix[T any](what, typed string, items []T, id func(T) string) (found T, err error) {
	count := 0
	for _, item := range items {
		if typed != "" && strings.HasPrefix(id(item), typed) {
			found = item
			count++
		}
	}
	if count > 1 {
		err = fmt.Errorf("%d ids start with %.60q: give more of it", count, typed)
	} else if count == 0 {
		err = fmt.Errorf("no %s %.60q: `fleet %[1]ss` lists them", what, typed)
	}
	return found, err
}

// splitNames takes lists as people type them: "a,b", "a, b" or "a b".
func splitNames(lists []string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " "))
}

// newest returns the end of a list, and whether that left any out.
func newest[T any](items []T, limit int) ([]T, bool) {
	if limit == 0 || len(items) <= limit {
		return items, false
	}
	return items[len(items)-limit:], true
}

// orEmpty keeps an empty result an array in JSON.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func (s *Session) readAttachment(path string) ([]byte, error) {
	const what = "an attachment"
	if !s.LocalFilesOnly {
		return input.File(path, what, protocol.MaxAttachment)
	}
	here, err := s.workDir()
	if err != nil {
		return nil, err
	}
	relative := path
	if filepath.IsAbs(path) {
		relative, _ = filepath.Rel(here, path)
	}
	root, err := os.OpenRoot(here)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(relative); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file under %s, and only those can be attached here", path, here)
	}
	file, err := root.Open(relative)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return input.All(file, path, what, protocol.MaxAttachment)
}

func (s *Session) workDir() (string, error) {
	if s.Supervised != nil {
		return s.Supervised.Worktree, nil
	}
	return os.Getwd()
}
