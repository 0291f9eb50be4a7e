package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
)

// guidance returns the records that shape what an agent is told. Their names
// say all that is wanted of them, so none is parsed.
func (l *Ledger) guidance() (found []*frame) {
	layers, _ := l.Layers()
	for _, layer := range layers {
		if memory, err := layer.Memory(); err == nil {
			layers = append(layers, memory)
		}
	}
	prefixes := []string{state.PromptPrefix, state.SkillPrefix, state.InstructionsSubject, state.MemorySubject}
	for _, layer := range layers {
		layer.mu.Lock()
		for subject, frames := range layer.subjects {
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(subject, prefix) }) {
				found = append(found, frames...)
			}
		}
		layer.mu.Unlock()
	}
	return found
}

func (f *frame) id() string {
	return strings.TrimSuffix(f.name[strings.LastIndex(f.name, "--")+2:], ".yml")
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
	machines := append(known.Peers(), known.Self)
	found := slices.DeleteFunc(l.guidance(), func(f *frame) bool {
		return !slices.ContainsFunc(machines, func(m roster.Machine) bool { return m.Device == f.device })
	})
	slices.SortFunc(found, func(a, b *frame) int { return cmp.Compare(b.name, a.name) })
	for _, f := range found[:min(len(found), most)] {
		ids = append(ids, f.id())
	}
	return ids
}

// HasGuidance reports whether all of those changes have arrived.
func (l *Ledger) HasGuidance(ids []string) bool {
	if len(ids) == 0 {
		return true
	}
	here := map[string]bool{}
	for _, f := range l.guidance() {
		here[f.id()] = true
	}
	return !slices.ContainsFunc(ids, func(id string) bool { return !here[id] })
}
