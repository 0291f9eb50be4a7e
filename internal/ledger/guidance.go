package ledger

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
)

// guidance returns the records that shape what an agent is told.
func (l *Ledger) guidance() (entries []state.Entry) {
	layers, _ := l.Layers()
	for _, layer := range layers {
		for _, prefix := range []string{state.PromptPrefix, state.SkillPrefix, state.InstructionsSubject, state.MemorySubject} {
			entries = append(entries, layer.Entries(prefix)...)
		}
	}
	return entries
}

// LatestGuidance names the last few changes to prompts, instructions, memory and
// skills. A spawn carries them, because it could reach its host before they do.
func (l *Ledger) LatestGuidance() (ids []string) {
	const most = 16
	known, err := l.Roster()
	if err != nil {
		return nil
	}
	// A host that was paired after a machine was removed never gets its records.
	entries := slices.DeleteFunc(l.guidance(), func(e state.Entry) bool {
		return e.Device != known.Self.Device && !slices.ContainsFunc(known.Peers(), func(m roster.Machine) bool { return m.Device == e.Device })
	})
	slices.SortFunc(entries, func(a, b state.Entry) int { return cmp.Compare(b.Created, a.Created) })
	for _, entry := range entries[:min(len(entries), most)] {
		ids = append(ids, entry.ID)
	}
	return ids
}

// HasGuidance reports whether all of those changes have arrived.
func (l *Ledger) HasGuidance(ids []string) bool {
	if len(ids) == 0 {
		return true
	}
	entries := l.guidance()
	return !slices.ContainsFunc(ids, func(id string) bool {
		return !slices.ContainsFunc(entries, func(e state.Entry) bool { return e.ID == id })
	})
}
