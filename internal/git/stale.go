package git

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// lockPatience is how long a ref's lock must stand for its git to count as dead.
// Git itself waits a tenth of a second for one.
var lockPatience = 10 * time.Second

// lockInTheWay does not match what a remote says, as that starts with "remote: ".
var lockInTheWay = regexp.MustCompile(`(?m)^(?:error|fatal): .*Unable to create '(.+\.lock)': File exists`)

// outwaitLock deals with the lock of a ref that a failed command complained of,
// and reports whether it is out of the way. One that a killed git left would
// otherwise stop that ref for good. The lock of an index is never touched, as a
// person may hold that for as long as they write a commit message.
func (c command) outwaitLock(ctx context.Context, complaint string) bool {
	found := lockInTheWay.FindStringSubmatch(complaint)
	if found == nil {
		return false
	}
	lock := found[1]
	if !filepath.IsAbs(lock) {
		lock = filepath.Join(c.dir, lock)
	}
	first, err := os.Lstat(lock)
	if err != nil {
		return os.IsNotExist(err)
	} else if !c.locksARef(ctx, lock) {
		return false
	}
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if now, err := os.Lstat(lock); err != nil || !os.SameFile(first, now) || !now.ModTime().Equal(first.ModTime()) {
			return true
		}
	}
	return ctx.Err() == nil && os.Remove(lock) == nil
}

func (c command) locksARef(ctx context.Context, lock string) bool {
	gitDir, err := command{dir: c.dir, env: c.env}.once(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	lock, _ = filepath.EvalSymlinks(lock)
	name, _ := filepath.Rel(gitDir, lock)
	name = filepath.ToSlash(name)
	return err == nil && (strings.HasPrefix(name, "refs/") || name == "HEAD.lock" || name == "packed-refs.lock")
}
