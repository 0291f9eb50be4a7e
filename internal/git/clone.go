package git

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"
)

// openClone opens the clone's git directory, all of which the agent may have written.
func (w Worktree) openClone() (*os.Root, error) {
	tree, err := os.OpenRoot(w.Path)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	return tree.OpenRoot(".git")
}

// readRefs returns the clone's branches and its stash.
func readRefs(clone *os.Root) map[string]string {
	const largest = 64 << 20
	refs := map[string]string{}
	add := func(name, commit string) {
		isHash := (len(commit) == 40 || len(commit) == 64) && strings.Trim(commit, "0123456789abcdef") == ""
		if isHash && (name == "refs/stash" || strings.HasPrefix(name, "refs/heads/")) {
			refs[name] = commit
		}
	}
	packed, _, _ := readRegular(clone, "packed-refs", largest)
	for _, line := range lines(string(packed)) {
		commit, name, _ := strings.Cut(line, " ")
		add(name, commit)
	}
	if info, err := clone.Lstat("refs"); err != nil || !info.IsDir() {
		return refs
	}
	_ = fs.WalkDir(clone.FS(), "refs", func(name string, _ fs.DirEntry, _ error) error {
		data, _, _ := readRegular(clone, name, largest)
		add(name, strings.TrimSpace(string(data)))
		return nil
	})
	return refs
}

// openRegular does not wait for the writer of a named pipe.
func openRegular(root *os.Root, name string, limit int64) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, nil, errors.Join(err, file.Close(), fmt.Errorf("%s is not a regular file of a usual size", name))
	}
	return file, info, nil
}

func readRegular(root *os.Root, name string, limit int64) ([]byte, time.Time, error) {
	file, info, err := openRegular(root, name, limit)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, info.ModTime(), err
}
