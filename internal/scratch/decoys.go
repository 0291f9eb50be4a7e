package scratch

import (
	"errors"
	"os"
	"path/filepath"
)

// HideCodingTools fills a directory that comes before the user's own on PATH. A
// node starts each coding tool that it finds, and the user's has their login.
func HideCodingTools(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	for _, tool := range []string{"claude", "codex", "opencode"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, tool), []byte("#!/bin/sh\necho 'not installed on this machine' >&2\nexit 127\n"), 0o755))
	}
	return err
}
