// Package claims keeps a fleet's advisory claims: it writes their records, and
// tells whoever has lost one. The rules are in package state.
package claims

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// Group is the directory of claims under records/.
const Group = "claims"

// Open returns the claims that are held, or lost and not yet given up.
func Open(fleet *fleetfs.Fleet) []state.Claim {
	return slices.DeleteFunc(fold(fleet.PlainRecords(Group), time.Now()), func(claim state.Claim) bool {
		return claim.State == state.ClaimEnded
	})
}

func fold(stored []fleetfs.PlainRecord, now time.Time) []state.Claim {
	records := make([]protocol.Record, len(stored))
	for i, each := range stored {
		records[i] = each.Record
	}
	return state.Claims(records, now)
}

// Take makes all of the wanted claims, or none if another holder has any part.
// Claiming a target again renews it. A claim whose id is on record already is
// a retry, and is returned as it was.
func Take(fleet *fleetfs.Fleet, wanted []state.Claim) error {
	return fleet.ChangePlainRecords(Group, func(stored []fleetfs.PlainRecord) (change fleetfs.RecordChange, err error) {
		now := time.Now()
		known := fold(stored, now)
		for i := range wanted {
			claim := &wanted[i]
			if earlier := slices.IndexFunc(known, func(other state.Claim) bool { return other.ID == claim.ID }); earlier >= 0 {
				*claim = known[earlier]
				continue
			}
			claim.Since, claim.State = protocol.At(now), state.ClaimHeld
			ends, err := makeWay(claim, known, now)
			if err != nil {
				return change, err
			}
			change.Add = append(change.Add, claim.Record(now, ends))
		}
		change.Remove = spent(stored, wanted[0].Holder, now)
		return change, nil
	})
}

// makeWay returns the ids of the claims that a new one must end.
func makeWay(claim *state.Claim, known []state.Claim, now time.Time) (ends []string, err error) {
	for _, other := range known {
		switch {
		case !other.Overlaps(*claim):
		case other.State != state.ClaimHeld:
			if other.State == state.ClaimEnded {
				ends = append(ends, other.ID)
			}
		case other.Holder != claim.Holder:
			return nil, fmt.Errorf("%s is taken: %s; ask %s to release it, or work on something else",
				claim.Target, describe(other, now), other.Holder)
		case other.Target == claim.Target:
			ends, claim.Since = append(ends, other.ID), other.Since
		}
	}
	return ends, nil
}

// describe says who holds a claim, for how long and why.
func describe(claim state.Claim, now time.Time) string {
	text := fmt.Sprintf("%s holds %s for %s more", claim.Holder, claim.Target, Left(claim, now))
	if claim.Why != "" {
		text += fmt.Sprintf(" (%.200q)", claim.Why)
	}
	return text
}

// Left returns how long a claim still lasts, in whole seconds.
func Left(claim state.Claim, now time.Time) time.Duration {
	return max(0, claim.Until.Time().Sub(now)).Round(time.Second)
}

// Release ends the holder's claims that choose returns, and returns them.
func Release(fleet *fleetfs.Fleet, holder string, choose func(own []state.Claim) ([]state.Claim, error)) (released []state.Claim, err error) {
	err = fleet.ChangePlainRecords(Group, func(stored []fleetfs.PlainRecord) (change fleetfs.RecordChange, err error) {
		now := time.Now()
		own := slices.DeleteFunc(fold(stored, now), func(claim state.Claim) bool { return claim.Holder != holder })
		released, err = choose(own)
		released = slices.DeleteFunc(released, func(claim state.Claim) bool { return claim.State == state.ClaimEnded })
		for i := range released {
			change.Add = append(change.Add, released[i].Release(now))
			released[i].State = state.ClaimEnded
		}
		change.Remove = spent(stored, holder, now)
		return change, err
	})
	return released, err
}

// Pass gives all that one holder holds to another, for the time that is left.
func Pass(fleet *fleetfs.Fleet, from, to string) error {
	return fleet.ChangePlainRecords(Group, func(stored []fleetfs.PlainRecord) (change fleetfs.RecordChange, err error) {
		now := time.Now()
		for _, claim := range fold(stored, now) {
			if old := claim.ID; claim.Holder == from && claim.State == state.ClaimHeld {
				claim.ID, claim.Holder = protocol.NewID(), to
				change.Add = append(change.Add, claim.Record(now, []string{old}))
			}
		}
		return change, nil
	})
}

// spent returns the records that can no longer change any answer, so that the
// cost of a claim follows what is open. Another writer's get far longer, as
// this machine's clock may be the wrong one.
func spent(stored []fleetfs.PlainRecord, writer string, now time.Time) []fleetfs.PlainRecord {
	const keepOwn, keepOthers = time.Hour, 7 * 24 * time.Hour
	over := func(record fleetfs.PlainRecord) bool {
		until := protocol.Timestamp(record.Fields.Get("until")).Time()
		if claim, ok := state.ClaimOf(record.Record); ok {
			until = claim.Until.Time()
		} else if record.Kind != state.KindRelease {
			return false // from a newer version
		}
		age := min(now.Sub(until), now.Sub(record.Created.Time()))
		return age > keepOthers || record.By == writer && age > keepOwn
	}
	staying := map[string]bool{}
	for _, record := range stored {
		staying[record.ID] = !over(record)
	}
	return slices.DeleteFunc(slices.Clone(stored), func(record fleetfs.PlainRecord) bool {
		return !over(record) || slices.ContainsFunc(state.EndedBy(record.Record), func(id string) bool { return staying[id] })
	})
}
