package fleetfs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

const (
	// When done/ holds packAt files, all but the newest keepLoose are packed.
	// A new machine fetches every file, and a search reads every loose one.
	packAt    = 40
	keepLoose = 8
	// packTarget bounds a pack, and so how long one holds up the mail behind it.
	packTarget = 8 << 20
	// A backlog is what another program leaves in done/ by never packing.
	backlog = 1000
)

// Tidy packs the agent's old handled mail if enough has gathered. Done does so
// by itself. A failure is reported, and leaves the mail where it was.
func (a *Agent) Tidy() {
	if a.needsPacking() {
		_ = a.write(func(w writer) error { a.tidy(w); return nil }) // a read-only fleet stays as it is
	}
}

func (a *Agent) needsPacking() bool {
	dir, err := a.fleet.root.OpenFile(donePath(a.name), readFlags, 0)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(packAt)
	return len(names) == packAt
}

func (a *Agent) tidy(w writer) {
	if !a.needsPacking() {
		return
	}
	if err := a.packOldMail(w, keepLoose); err != nil {
		w.report(Problem{
			Path: donePath(a.name), Cause: "cannot be packed: " + err.Error(),
			Fix: "nothing is lost, and the next `fleet done` tries again",
		})
	}
}

// A packer gathers entries, and the files that become redundant once they are
// safe in a pack.
type packer struct {
	writer
	answered func(Mail) bool
	owner    string
	entries  []packEntry
	size     int64
	replaces []string
}

func (a *Agent) packOldMail(w writer, keep int) error {
	history := w.History()
	defer history.Close()
	p := packer{writer: w, answered: history.answered, owner: a.name}
	box := w.mailbox(a.name)
	defer box.close()

	// A name without a stamp has no place in a pack's range.
	names := slices.DeleteFunc(box.done.names(), func(name protocol.MessageName) bool {
		return name.Created() == "" || strings.ContainsAny(string(name), "\r\n")
	})
	if len(names) <= 2*keep || !box.done.open() {
		return nil
	}
	if len(names) > backlog {
		// A directory that was once large stays slow to list, so start a new one.
		defer func() { _, _ = w.root.Remove(box.done.path), w.makeDir(box.done.path) }()
	} else {
		names = names[:len(names)-keep]
	}
	const readAtOnce = 256
	for batch := range slices.Chunk(names, readAtOnce) {
		for _, entry := range collect(batch, func(name protocol.MessageName) (packEntry, bool) {
			_, data, err := box.done.read(name)
			return packEntry{name: name, data: data}, err == nil
		}) {
			if p.size+int64(len(entry.data)) > packTarget {
				if err := p.flush(); err != nil {
					return err
				}
			}
			p.add(box.done.path+"/"+string(entry.name), int64(len(entry.data)), entry)
		}
	}
	p.absorbSmallPacks(box)
	return p.flush()
}

func (p *packer) add(source string, size int64, entries ...packEntry) {
	p.entries, p.size, p.replaces = append(p.entries, entries...), p.size+size, append(p.replaces, source)
}

// absorbSmallPacks merges packs of like size, as a binary counter carries, so
// that there are few of them and no message is rewritten often.
func (p *packer) absorbSmallPacks(box *mailbox) {
	packs := slices.DeleteFunc(slices.Clone(box.listPacks()), func(old *pack) bool { return old.open(p.Fleet) != nil })
	slices.SortFunc(packs, func(a, b *pack) int { return cmp.Compare(a.size, b.size) })
	for _, old := range packs {
		if old.size > 2*p.size || p.size+old.size > packTarget {
			break
		}
		if entries, err := box.readPack(old); err == nil {
			p.add(old.path, old.size, entries...)
		}
	}
	box.closePacks() // Windows removes no open file
}

// flush makes the pack durable before it removes what the pack replaces.
func (p *packer) flush() error {
	if len(p.entries) == 0 {
		return nil
	}
	slices.SortFunc(p.entries, func(a, b packEntry) int { return cmp.Compare(a.name, b.name) })
	entries := slices.CompactFunc(p.entries, func(a, b packEntry) bool { return a.name == b.name && bytes.Equal(a.data, b.data) })
	terms := make([][]string, len(entries))
	for i, entry := range entries {
		mail, err := entry.parse(p.owner)
		if err != nil {
			return err
		}
		terms[i] = termsOf(mail, p.answered)
	}
	first, _, _ := entries[0].name.Parts()
	last, _, _ := entries[len(entries)-1].name.Parts()
	if err := p.put(archivePath(p.owner)+"/"+first+"--"+last+"--"+protocol.NewID()+packSuffix, encodePack(entries, terms)); err != nil {
		return err
	}
	for _, path := range p.replaces {
		if err := p.RemoveFile(path); err != nil {
			return err
		}
	}
	p.entries, p.size, p.replaces = nil, 0, nil
	return nil
}
