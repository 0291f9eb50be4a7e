package testbin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// VisibleTempDir is t.TempDir for a test of confinement. A sandbox hides the
// temporary directories whatever its policy, so a guard tested there would pass
// even if it were missing.
func VisibleTempDir(t testing.TB) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	for _, parent := range []string{filepath.Dir(Dir(t)), cache, "/var/cache"} {
		hidden := slices.ContainsFunc([]string{"/tmp", "/var/tmp", "/run", os.TempDir()}, func(temp string) bool { return strings.HasPrefix(parent, temp+"/") })
		if hidden || parent == "" {
			continue
		}
		if dir, err := os.MkdirTemp(parent, "fleet"); err == nil {
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			return dir
		}
	}
	Missing(t, "a place to write outside the temporary directories")
	return ""
}
