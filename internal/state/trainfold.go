package state

import (
	"cmp"
	"slices"
)

// Branches folds entries into branches, in the order of the queue. A record
// whose boarding has not arrived waits for it.
func Branches(entries []Entry) []*Branch {
	branches := EachSubject(entries, BranchOf)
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
			b.Hold, b.HeldBy = hold, entry.By
			if hold.Release {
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
