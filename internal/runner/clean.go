package runner

import (
	"context"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// cleanUp removes a task's worktree and conversation, and returns why not if it
// does not. The branch and the transcript stay.
func (a *actor) cleanUp(ctx context.Context, task *state.Task, force bool) (kept string) {
	if queue.Awaits(a.ledger, task) {
		return queue.WaitsForTrain
	}
	s, err := a.openSite(task)
	lost, _ := filepath.Glob(filepath.Join(string(a.files), workDir+".lost-*"))
	_, missing := os.Lstat(s.tree.Path)
	if task.Spawn.Kind == state.Write && task.Worktree != "" && missing == nil {
		w := work{}
		if err == nil {
			w = s.collect(ctx, false)
		} else {
			w.trouble = err.Error()
		}
		switch {
		case force:
		case !w.collected:
			return "its worktree cannot be read: " + w.trouble
		case w.keep != "" && (w.keep != unpushed || w.head != task.Head || !task.Pushed):
			return w.keep
		}
	}
	if len(lost) > 0 && !force {
		return "what was left of an earlier worktree is in " + lost[0]
	}
	for _, name := range []string{builtMark, workDir, storeDir, stateDir, tempDir} {
		lost = append(lost, a.files.Path(name))
	}
	if err := durable.RemoveAll(lost...); err != nil {
		return err.Error()
	}
	if err == nil && task.Branch != "" {
		s.tree.Unreserve(ctx, task.Branch, task.Base)
	}
	return ""
}
