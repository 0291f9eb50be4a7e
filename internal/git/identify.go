package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Top returns the checkout that holds dir, which need not exist. It does not
// run git, as a hook asks this at every edit.
func Top(dir string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// RemoteName returns the name that a repository has on every machine: the last
// part of its origin's address. It is "" if the origin is not on a network.
func RemoteName(ctx context.Context, dir string) string {
	address, _ := run(ctx, dir, "config", "--get", "remote.origin.url")
	if !strings.Contains(address, ":") || strings.HasPrefix(address, "file:") || filepath.IsAbs(address) {
		return ""
	}
	address = strings.TrimRight(WithoutCredentials(address), "/")
	return strings.ToLower(strings.TrimSuffix(address[strings.LastIndexAny(address, "/:")+1:], ".git"))
}
