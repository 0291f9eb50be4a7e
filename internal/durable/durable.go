// Package durable writes files so that a crash leaves the old content or the
// new, and a power cut after the call returns leaves the new.
package durable

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/fleetfs/fleet/protocol"
)

// TempPrefix starts the name of a half-written file. Fleets never sync these.
const TempPrefix = ".tmp-"

// Replace writes path, in a directory that exists. It follows a symlink there,
// as an editor would, so it is not for paths in a fleet.
func Replace(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	temp := TempPrefix + protocol.NewID()
	if err := Create(root, temp, data, perm); err != nil {
		return err
	}
	if err := Rename(root, temp, filepath.Base(path)); err != nil {
		return errors.Join(err, root.Remove(temp))
	}
	return SyncDir(root, ".")
}

// Update is Replace, unless path holds data already.
func Update(path string, data []byte, perm fs.FileMode) error {
	if old, err := Read(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return Replace(path, data, perm)
}

// Create writes a new file and flushes it. It leaves nothing if it fails.
func Create(root *os.Root, name string, data []byte, perm fs.FileMode) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, perm)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = root.Remove(name)
	}
	return err
}

// SyncDir flushes a directory's list of names, where the system can.
func SyncDir(root *os.Root, name string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // without that flag, Go sets and clears it in four more calls
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
