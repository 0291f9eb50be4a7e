package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/durable"
)

// largeFiles returns where Git LFS keeps the repository's files. A commit holds
// only a pointer to each, and git moves none of them.
func (o Origin) largeFiles(ctx context.Context) string {
	dir := cmp.Or(o.ask(ctx, "config", "lfs.storage"), "lfs")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(o.ask(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir"), dir)
}

// pushLargeFiles does the work of Git LFS's own hook.
func (o Origin) pushLargeFiles(ctx context.Context, commit string) error {
	if kept, _ := os.ReadDir(filepath.Join(o.largeFiles(ctx), "objects")); len(kept) == 0 {
		return nil
	}
	_, err := o.run(ctx, "lfs", "push", "--", o.Remote, commit)
	return err
}

// keepLargeFiles copies the agent's into the user's repository.
func (w Worktree) keepLargeFiles(ctx context.Context) error {
	clone, err := w.openClone()
	if err != nil {
		return err
	}
	defer clone.Close()
	if info, err := clone.Lstat("lfs/objects"); err != nil || !info.IsDir() {
		return nil // it has none
	}
	storage := w.largeFiles(ctx)
	return fs.WalkDir(clone.FS(), "lfs/objects", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || len(entry.Name()) != 2*sha256.Size {
			return cmp.Or(err, ctx.Err())
		}
		return keepLargeFile(clone, name, storage)
	})
}

// keepLargeFile leaves out a file that is not named for its hash, which would
// pass for another.
func keepLargeFile(clone *os.Root, name, storage string) error {
	const largest = 64 << 30
	id := path.Base(name)
	target := filepath.Join(storage, "objects", id[:2], id[2:4], id)
	if _, err := os.Lstat(target); err == nil {
		return nil
	}
	file, info, err := durable.OpenIn(clone, name, largest)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := os.MkdirAll(storage, 0o777); err != nil {
		return err
	}
	staged, err := os.CreateTemp(storage, "fleet-")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	hash := sha256.New()
	_, err = io.CopyN(io.MultiWriter(staged, hash), file, info.Size())
	if err = errors.Join(err, staged.Sync(), staged.Close()); err != nil || hex.EncodeToString(hash.Sum(nil)) != id {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), durable.Move(staged.Name(), target))
}
