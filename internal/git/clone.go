package git

import (
	"io/fs"
	"os"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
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
	packed, _, _ := durable.ReadIn(clone, "packed-refs", largest)
	for _, line := range lines(string(packed)) {
		commit, name, _ := strings.Cut(line, " ")
		add(name, commit)
	}
	if info, err := clone.Lstat("refs"); err != nil || !info.IsDir() {
		return refs
	}
	_ = fs.WalkDir(clone.FS(), "refs", func(name string, _ fs.DirEntry, _ error) error {
		data, _, _ := durable.ReadIn(clone, name, largest)
		add(name, strings.TrimSpace(string(data)))
		return nil
	})
	return refs
}
