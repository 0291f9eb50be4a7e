package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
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

// Expire removes the files in a directory that were last written more than age
// ago. It follows no link out of top, and leaves what it cannot remove to the next call.
func Expire(top, dir string, age time.Duration) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return
	}
	defer root.Close()
	files, _ := fs.ReadDir(root.FS(), dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = root.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
