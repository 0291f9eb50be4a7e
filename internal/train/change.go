package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
)

// A change is an open boarding, and what this train has worked out about it.
type change struct {
	*state.Change
	// looked means that the remote was fetched since it boarded. tip is the head of
	// its branch then, if it had one.
	looked bool
	tip    string
	patch  Patch
	// inspection is the id of the review that covers the patch.
	inspection string
	reviewing  reviewing
	pull       *Pull
	closed     bool   // its pull request is no longer open
	refusal    string // why the remote would not take it
	refused    backoff
	// ahead names the branches that have landed since it boarded.
	ahead []string
	// failure is the latest failed check of which it was the last car.
	failure checked
}

func (c *change) admitted() bool { return c.patch.Commit != "" }

func (c *change) held() bool { return c.Of.HeldBy != "" || c.pull != nil && c.pull.Held }

func (c *change) wasRefused() bool { return c.refusal != "" }

func (c *change) withdrawn() bool { return c.Drop != nil || c.Of.Latest() != c.Change }

// read brings the open changes in line with the records.
func (t *Train) read() {
	var open []*change
	t.dropped = map[string]string{}
	for _, branch := range t.Records.Branches() {
		if e := branch.Latest().Ending; e != nil && e.Cause == state.Dropped {
			t.dropped[e.Head] = branch.Name
		}
		for _, recorded := range branch.Changes {
			if !recorded.Open() {
				continue
			}
			c := t.find(recorded.ID)
			if c == nil {
				c, t.nextLook, t.lastActive = &change{}, time.Time{}, t.Now()
			}
			c.Change = recorded
			open = append(open, c)
		}
	}
	t.changes = open
	if host := t.Records.Host(); host != t.host {
		t.host = host
		t.tryAgain()
	}
}

// heldWithin says which held or dropped change would land as part of this one, if any.
func (t *Train) heldWithin(c *change) string {
	for _, other := range t.changes {
		stopped := other.Of.Latest() == other.Change && (other.held() || other.Drop != nil || other.closed)
		if stopped && other.Branch != c.Branch && slices.Contains(c.patch.Commits, cmp.Or(other.patch.Head, other.Head)) {
			return "it contains " + other.Branch + ", which is held"
		}
	}
	for _, commit := range c.patch.Commits {
		if name := t.dropped[commit]; name != "" && name != c.Branch {
			return "it contains " + name + ", which was dropped: add that again, or rebase this without it"
		}
	}
	return ""
}

// tryAgain ends every wait: someone has asked whether what blocked is mended.
func (t *Train) tryAgain() {
	t.nextLook, t.pulls.fetched = time.Time{}, time.Time{}
	t.setback, t.redBase, t.troubles = backoff{}, backoff{}, 0
	t.lastActive = t.Now()
	t.plan.Doubt()
	for _, c := range t.changes {
		c.refused.until = time.Time{}
	}
}

func (t *Train) find(id string) *change {
	if i := slices.IndexFunc(t.changes, func(c *change) bool { return c.ID == id }); i >= 0 {
		return t.changes[i]
	}
	return nil
}

// each calls do for the open changes, which it may end.
func (t *Train) each(do func(*change) error) error {
	for _, c := range slices.Clone(t.changes) {
		if err := do(c); err != nil {
			return err
		}
	}
	return nil
}

// withdraw runs after the look at the remote, so that a change which landed just
// before a crash is never called dropped.
func (t *Train) withdraw(context.Context) error {
	return t.each(func(c *change) error {
		switch {
		case c.Drop != nil:
			return t.reject(c, state.Dropped, "%s", c.Drop.Why)
		case c.withdrawn():
			return t.reject(c, state.Replaced, "the branch boarded again")
		}
		return nil
	})
}

func (t *Train) reject(c *change, cause state.Cause, format string, args ...any) error {
	return t.end(c, state.Ending{Cause: cause, Reason: fmt.Sprintf(format, args...)})
}

func (t *Train) end(c *change, ending state.Ending) error {
	ending.Change, ending.Head, ending.Base = c.ID, c.patch.Head, t.Base
	// A file's name can be any bytes, and a record that cannot be written would stop the train.
	ending.Reason, ending.Flaky = LastLines(ending.Reason, 20<<10), t.plan.Flaky[c.ID]
	if c.pull != nil {
		ending.Pull = c.pull.URL
	}
	if ending.Cause == "" {
		ending.Findings = notes(c.Inspections())
	}
	if err := t.Records.Write(c.Branch, ending); err != nil {
		return err
	}
	delete(t.plan.Flaky, c.ID)
	if ending.Cause == state.Dropped && c.Of.Latest() == c.Change {
		t.dropped[ending.Head] = c.Branch
	}
	for _, other := range t.changes {
		if ending.Cause == "" {
			other.ahead = append(other.ahead, c.Branch)
		}
	}
	t.pulls.tidy = false
	t.changes = slices.DeleteFunc(t.changes, func(other *change) bool { return other == c })
	t.plan.Changes = slices.DeleteFunc(t.plan.Changes, func(other plan.Change) bool { return other.ID == c.ID })
	if len(t.changes) == 0 {
		t.singly = false
		clear(t.cars)
	}
	return nil
}
