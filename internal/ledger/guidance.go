package ledger

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
)

// guides returns the layers, and the memory of each.
func (l *Ledger) guides() []*Ledger {
	layers, _ := l.Layers()
	for _, layer := range layers {
		if memory, err := layer.Memory(); err == nil {
			layers = append(layers, memory)
		}
	}
	return layers
}

// guidance returns the records that shape what an agent is told. Their names
// say all that is wanted of them, so none is parsed.
func (l *Ledger) guidance() (found []*frame) {
	for _, layer := range l.guides() {
		layer.mu.Lock()
		for subject, frames := range layer.subjects {
			if isGuidance(subject) {
				found = append(found, frames...)
			}
		}
		layer.mu.Unlock()
	}
	return found
}

func isGuidance(subject string) bool {
	return strings.HasPrefix(subject, state.MemorySubject) || subject == state.InstructionsSubject ||
		strings.HasPrefix(subject, state.PromptPrefix) || strings.HasPrefix(subject, state.SkillPrefix)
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
	// A host that was paired after a machine was removed gets its records late, if at all.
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
	missing := slices.Clone(ids)
	allAmong := func(frames []*frame) bool {
		for _, f := range frames {
			if i := slices.Index(missing, f.id()); i >= 0 {
				missing = slices.Delete(missing, i, i+1)
			}
		}
		return len(missing) == 0
	}
	if allAmong(l.guidance()) {
		return true
	}
	// A spawn can wait until the memory that it names is archived.
	return slices.ContainsFunc(l.guides(), func(memory *Ledger) bool {
		return memory.annex && slices.ContainsFunc(memory.keptPacks(), func(pack string) bool { return allAmong(memory.readPack(pack)) })
	})
}

// An adoption keeps a subject open when its other records move into a pack.
type adoption struct{}

func (adoption) RecordKind() string { return "adoption" }

// adopt packs the guidance that was accepted from machines that have since been
// removed. A machine that is paired later would refuse their signatures, and so
// lack some of the owner's memory, but it takes this one's word for a pack.
func (k *keeper) adopt() (err error) {
	signers := k.signers()
	known, err := k.Roster()
	if err != nil || signers == k.adoptedWith {
		return err
	}
	defer func() {
		if err == nil {
			k.adoptedWith = signers
		}
	}()
	var body []byte
	subjects := map[string]bool{}
	k.mu.Lock()
	for _, f := range k.loose {
		if isGuidance(f.subject) && f.device != known.Self.Device && known.Device(f.device) == nil {
			body, subjects[f.subject] = f.appendTo(body, true), true
		}
	}
	k.mu.Unlock()
	if body == nil {
		return nil
	}
	for subject := range subjects {
		if _, err := k.Write(Draft{Subject: subject, By: state.ByNode, Payload: adoption{}}); err != nil {
			return err
		}
	}
	return errors.Join(k.writePack(body), k.refreshPacks())
}
