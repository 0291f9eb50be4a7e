package testbin

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Contains stops a test unless a text holds each part, and lacks each one that
// starts with "!".
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if words, absent := strings.CutPrefix(part, "!"); strings.Contains(text, words) == absent {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

// Exists reports whether anything has a path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// FileHolds reports whether a file exists and holds some text.
func FileHolds(path, text string) bool {
	data, err := os.ReadFile(path)
	return err == nil && strings.Contains(string(data), text)
}

// FilesHolding returns the files under a directory that hold some text.
func FilesHolding(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && FileHolds(path, text) {
			paths = append(paths, path)
		}
		return nil // a node may be removing files
	})
	return paths
}
