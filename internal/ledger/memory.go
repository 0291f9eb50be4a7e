package ledger

import (
	"cmp"
	"slices"
)

const memoryDir = "records/memory"

// Memory returns the ledger of the memory that goes with this one, with all that
// has arrived in it. Memory never ends, so its records lie apart, where they
// cost nothing to a command that does not need them.
func (l *Ledger) Memory() (*Ledger, error) {
	memory, err := l.openMemory()
	if err != nil {
		return nil, err
	}
	memory.rereadRoster() // no file event does that for it, and a removal must count at once
	if memory.keeper != nil {
		memory.keeper.hub.complain(memory.keeper.refreshPacks())
	}
	return memory, memory.Refresh()
}

// archiveEras packs all but the latest eras of a memory. That falls to the machine
// which began the last one, as any other would only make a second pack.
func (k *keeper) archiveEras() error {
	const keptLoose = 3
	if !k.annex {
		return nil
	}
	eras := k.Subjects("")
	if len(eras) <= keptLoose {
		return nil
	}
	self, err := k.Self()
	k.mu.Lock()
	last := k.subjects[eras[len(eras)-1]]
	began := last != nil && slices.MinFunc(last, func(a, b *frame) int { return cmp.Compare(a.name, b.name) }).device == self.Device
	k.mu.Unlock()
	if err != nil || !began {
		return err
	}
	return k.Archive(eras[:len(eras)-keptLoose]...)
}

func (l *Ledger) openMemory() (_ *Ledger, err error) {
	l.annexing.Lock()
	defer l.annexing.Unlock()
	if l.memory == nil {
		memory := &Ledger{Fleet: l.Fleet, home: l.home, private: l.private, annex: true}
		if l.keeper != nil {
			err = memory.startKeeping(l.keeper.hub)
		} else {
			err = memory.load()
		}
		if err != nil {
			return nil, err
		}
		l.memory = memory
	}
	return l.memory, nil
}

func (l *Ledger) looseDir() string {
	if l.annex {
		return memoryDir
	}
	return looseDir
}

func (l *Ledger) packsDir() string {
	if l.annex {
		return memoryDir + "-packs"
	}
	return packsDir
}
