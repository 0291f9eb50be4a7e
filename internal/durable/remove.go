package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll also removes read-only directories, such as Go's module cache has.
func RemoveAll(paths ...string) (err error) {
	for _, path := range paths {
		if os.RemoveAll(path) == nil {
			continue
		}
		_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(dir, 0o700)
			}
			return nil
		})
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}
