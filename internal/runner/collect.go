package runner

import (
	"context"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/state"
)

// collect brings a writer's commits into the user's repository, and says what
// else its worktree holds.
func (s *site) collect(ctx context.Context, push bool) (w work) {
	if s.task.Spawn.Kind != state.Write {
		return w
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	found, err := s.tree.Inspect(ctx, s.start)
	if err != nil {
		return work{trouble: err.Error()}
	}
	w.collected, w.uncommitted = true, found.Uncommitted
	if found.HasCommits {
		w.head = found.Head
		switch moved, err := s.tree.Publish(ctx, w.head, s.published); {
		case err != nil:
			return work{trouble: err.Error()}
		case moved:
			s.published = w.head
		default:
			w.trouble = "its branch in " + s.repo.Path + " is checked out or has other commits, so its own are at " + s.tree.SpareRef()
		}
	}
	if push && w.head != "" && s.repo.Remote != "" {
		s.pushing.Lock()
		err := s.push(ctx, w.head)
		s.pushing.Unlock()
		if w.pushed, w.pushDue = err == nil, err != nil; err != nil {
			w.trouble = notPushed + git.WithoutCredentialsIn(err.Error())
		}
	}
	switch {
	case len(found.Uncommitted) > 0:
		w.keep = "it has uncommitted changes"
	case len(found.Aside) > 0:
		w.keep = "it has commits aside, in " + clip(strings.Join(found.Aside, ", "), longestLine)
	case w.head != "" && s.repo.Remote != "" && !w.pushed && !s.tree.Holds(ctx, w.head):
		w.keep = unpushed
	}
	return w
}

const unpushed = "its branch is not pushed"
