package fleetfs

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// packTarget bounds a pack, and so how long one holds up the mail behind it.
const packTarget = 8 << 20

// A packer gathers entries, and the files that become redundant once they are
// safe in a pack.
type packer struct {
	writer
	owner    string
	answered func(Mail) bool
	release  func() // closes what it reads from, as Windows removes no open file

	// In the retirees' packs, an entry names the agent that it is from, and the
	// last part of a pack's name starts with its machine's mark.
	from, mark string

	entries  []packEntry
	size     int64
	replaces []string
}

func (w writer) packer(owner string, sources ...*mailbox) *packer {
	history := w.History()
	return &packer{writer: w, owner: owner, answered: history.answered, release: func() {
		history.Close()
		for _, box := range sources {
			box.close()
		}
	}}
}

func (p *packer) addLoose(box *mailbox, names []protocol.MessageName) error {
	const readAtOnce = 256
	const packing = 8 * indexWidth // about what a pack adds, without which short mail would never merge
	for batch := range slices.Chunk(names, readAtOnce) {
		box.done.open() // before the readers share it
		for _, entry := range collect(batch, func(name protocol.MessageName) (packEntry, bool) {
			_, data, err := box.done.read(name)
			return packEntry{name: name, data: data}, err == nil
		}) {
			if err := p.addWithinTarget(box.done.path+"/"+string(entry.name), int64(len(entry.data))+packing, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *packer) addWithinTarget(source string, size int64, entries ...packEntry) error {
	if p.size+size > packTarget {
		if err := p.flush(); err != nil {
			return err
		}
	}
	for i := range entries {
		entries[i].owner = p.from
	}
	p.add(source, size, entries)
	return nil
}

func (p *packer) add(source string, size int64, entries []packEntry) {
	p.entries, p.size, p.replaces = append(p.entries, entries...), p.size+size, append(p.replaces, source)
}

// absorbSmall merges packs of like size, as a binary counter carries, so that
// there are few of them and no message is rewritten often.
func (p *packer) absorbSmall(box *mailbox, packs []*pack) {
	packs = slices.DeleteFunc(packs, func(old *pack) bool { return old.open(p.Fleet) != nil })
	slices.SortFunc(packs, func(a, b *pack) int { return cmp.Compare(a.size, b.size) })
	for _, old := range packs {
		if old.size > 2*p.size || p.size+old.size > packTarget {
			break
		}
		if entries, err := box.readPack(old); err == nil {
			p.add(old.path, old.size, entries)
		}
	}
}

// flush makes the pack durable before it removes what the pack replaces.
func (p *packer) flush() error {
	if len(p.entries) == 0 {
		return nil
	}
	slices.SortFunc(p.entries, func(a, b packEntry) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.owner, b.owner)) })
	entries := slices.CompactFunc(p.entries, func(a, b packEntry) bool {
		return a.name == b.name && a.owner == b.owner && bytes.Equal(a.data, b.data)
	})
	terms := make([][]string, len(entries))
	for i, entry := range entries {
		mail, err := entry.parse(p.owner)
		if err != nil {
			return err
		}
		if terms[i] = termsOf(mail, p.answered); entry.owner != "" {
			terms[i] = append(terms[i], indexTerm(keyOwner, entry.owner))
		}
	}
	p.release()
	first, _, _ := entries[0].name.Parts()
	last, _, _ := entries[len(entries)-1].name.Parts()
	if err := p.put(archivePath(p.owner)+"/"+first+"--"+last+"--"+p.mark+protocol.NewID()+packSuffix, encodePack(entries, terms)); err != nil {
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
