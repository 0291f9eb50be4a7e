package git

import (
	"context"
	"io"
	"time"
)

// Tip returns the commit that the clone's branch is at, or "". It starts no process.
func (w Worktree) Tip() string {
	clone, err := w.openClone()
	if err != nil {
		return ""
	}
	defer clone.Close()
	if _, err := clone.Stat("objects"); err != nil { // or git would follow it out of the clone
		return ""
	}
	return readRefs(clone)["refs/heads/"+w.Branch]
}

// Diff returns the first so many bytes of what a commit of the clone changes,
// since it left the base. It reads objects, and no file of the worktree.
func (w Worktree) Diff(ctx context.Context, tip string, limit int64) (patch string, whole bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute) // an object may be a named pipe
	defer cancel()
	cmd := w.borrowing().prepare(ctx, "-c", "core.quotePath=false", "diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv", "--merge-base", "refs/heads/"+w.Base, tip)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", false, err
	} else if err := cmd.Start(); err != nil {
		return "", false, err
	}
	data, _ := io.ReadAll(io.LimitReader(output, limit+1)) // Wait says why it stopped short
	if int64(len(data)) > limit {
		cancel()
		_ = cmd.Wait()
		return string(data[:limit]), false, nil
	}
	return string(data), true, cmd.Wait()
}
