package state

import (
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A Branch is all that the records say of one branch on a merge train.
type Branch struct {
	Repo, Name string
	// Changes are its boardings, oldest first. Each replaces those before it.
	Changes []*Change
	Drops   int
	Hold    Hold
	HeldBy  string // "" if it is not held
	// Inspections are in the order of their rounds.
	Inspections []Inspected
}

// A Change is one boarding, and what has come of it.
type Change struct {
	ID, By  string
	Created protocol.Timestamp
	Boarding
	Of      *Branch
	Drop    *Drop
	Ending  *Ending // nil while it is open
	EndedAt protocol.Timestamp
}

// Inspected is an inspection, and its verdict if it has ended.
type Inspected struct {
	ID string
	Inspection
	Verdict *Verdict
}

// Reviewer returns the name of the task that is started for the inspection.
func (i Inspected) Reviewer() string { return "review-" + i.ID[:min(len(i.ID), 10)] }

// Latest returns the change that stands for the branch.
func (b *Branch) Latest() *Change { return b.Changes[len(b.Changes)-1] }

// Open reports whether the train has yet to end any of the branch's changes.
func (b *Branch) Open() bool { return slices.ContainsFunc(b.Changes, (*Change).Open) }

// Change returns the change that has an id, or nil.
func (b *Branch) Change(id string) *Change {
	if i := slices.IndexFunc(b.Changes, func(c *Change) bool { return c.ID == id }); i >= 0 {
		return b.Changes[i]
	}
	return nil
}

// Open reports whether the train has yet to end the change.
func (c *Change) Open() bool { return c.Ending == nil }

// Landed reports whether the change reached the base.
func (c *Change) Landed() bool { return c.Ending != nil && c.Ending.Cause == "" }

// Attempts returns the changes that were offers of the same piece of work, up to
// this one: those of the same writer, since the branch last landed.
func (c *Change) Attempts() []*Change {
	end := slices.Index(c.Of.Changes, c) + 1
	start := end - 1
	for start > 0 && !c.Of.Changes[start-1].Landed() && c.Of.Changes[start-1].TaskID == c.TaskID {
		start--
	}
	return c.Of.Changes[start:end]
}

// Inspections returns the reviews of the change's attempts.
func (c *Change) Inspections() []Inspected {
	attempts := c.Attempts()
	return slices.DeleteFunc(slices.Clone(c.Of.Inspections), func(i Inspected) bool {
		return !slices.Contains(attempts, c.Of.Change(i.Change))
	})
}
