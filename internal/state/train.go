package state

import (
	"cmp"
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

// Branches folds entries into branches, in the order of the queue. A record
// whose boarding has not arrived waits for it.
func Branches(entries []Entry) (branches []*Branch) {
	bySubject := map[string][]Entry{}
	for _, entry := range entries {
		bySubject[entry.Subject] = append(bySubject[entry.Subject], entry)
	}
	for _, entries := range bySubject {
		if branch := BranchOf(entries); branch != nil {
			branches = append(branches, branch)
		}
	}
	slices.SortFunc(branches, func(a, b *Branch) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Latest().Order, b.Latest().Order), cmp.Compare(a.Name, b.Name))
	})
	return branches
}

// BranchOf folds the entries of one subject. It returns nil if none is a boarding.
func BranchOf(entries []Entry) *Branch {
	b := &Branch{}
	for entry, boarding := range Each[Boarding](entries) {
		if entry.Subject == BranchSubject(boarding.Repo, boarding.Branch) {
			b.Repo, b.Name = boarding.Repo, boarding.Branch
			b.Changes = append(b.Changes, &Change{ID: entry.ID, By: entry.By, Created: entry.Created, Boarding: boarding, Of: b})
		}
	}
	if len(b.Changes) == 0 {
		return nil
	}
	slices.SortStableFunc(b.Changes, func(x, y *Change) int { return cmp.Compare(x.Order, y.Order) })
	for entry, hold := range Each[Hold](entries) {
		// Between a hold and a release that were made apart, the hold stands.
		if hold.Order > b.Hold.Order || hold.Order == b.Hold.Order && !hold.Release {
			if b.Hold, b.HeldBy = hold, entry.By; hold.Release {
				b.HeldBy = ""
			}
		}
	}
	for _, drop := range Each[Drop](entries) {
		b.Drops++
		for _, change := range b.Changes {
			if change.ID == drop.Change || change.Drops < b.Drops {
				change.Drop = &drop
			}
		}
	}
	for entry, ending := range Each[Ending](entries) {
		// Two trains may have run apart. What reached the remote is what counts.
		if change := b.Change(ending.Change); change != nil && (change.Open() || !change.Landed() && ending.Cause == "") {
			change.Ending, change.EndedAt = &ending, entry.Created
		}
	}
	b.Inspections = inspections(entries)
	return b
}

func inspections(entries []Entry) (all []Inspected) {
	verdicts := map[string]*Verdict{}
	for _, verdict := range Each[Verdict](entries) {
		if known := verdicts[verdict.Inspection]; known == nil || known.Result == "" || verdict.Result == Block {
			verdicts[verdict.Inspection] = &verdict
		}
	}
	for entry, inspection := range Each[Inspection](entries) {
		all = append(all, Inspected{entry.ID, inspection, verdicts[entry.ID]})
	}
	slices.SortStableFunc(all, func(a, b Inspected) int { return cmp.Compare(a.Round, b.Round) })
	return all
}

// TrainHosts folds entries into the host of each repository's train.
func TrainHosts(entries []Entry) map[string]TrainHost {
	hosts := map[string]TrainHost{}
	for _, host := range Each[TrainHost](entries) {
		known := hosts[host.Repo]
		if cmp.Or(cmp.Compare(host.Epoch, known.Epoch), cmp.Compare(host.Device, known.Device), cmp.Compare(host.Look, known.Look)) > 0 {
			hosts[host.Repo] = host
		}
	}
	return hosts
}
