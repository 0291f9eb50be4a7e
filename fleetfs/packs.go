package fleetfs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// listPacks puts the pack with the newest mail first.
func (m *mailbox) listPacks() []*pack {
	if !m.packsOpen {
		m.packsOpen, m.packNames = true, m.fleet.namesOrReport(archivePath(m.owner))
		for _, name := range m.packNames {
			if parts := strings.Split(name, "--"); len(parts) == 3 && strings.HasSuffix(name, packSuffix) && name[0] != '.' {
				m.packs = append(m.packs, &pack{path: archivePath(m.owner) + "/" + name, first: parts[0], last: parts[1]})
			}
		}
		slices.SortFunc(m.packs, func(a, b *pack) int { return strings.Compare(b.last, a.last) })
	}
	return m.packs
}

func (m *mailbox) closePacks() {
	for _, pack := range m.packs {
		pack.close()
	}
	m.packs, m.packsOpen, m.retiredIn = nil, false, nil
}

// withPack runs read on a pack or, if that has just been merged away, on the
// packs that have appeared since it was listed.
func (m *mailbox) withPack(p *pack, read func(*pack) error) error {
	err := p.open(m.fleet)
	if err == nil {
		err = read(p)
	} else if errors.Is(err, fs.ErrNotExist) {
		m.retiredIn = nil // or its owner has just retired
		now := m.fleet.mailbox(m.owner)
		defer now.close()
		for _, newer := range now.listPacks() {
			if !slices.ContainsFunc(m.packs, func(old *pack) bool { return old.path == newer.path }) && newer.path != p.path {
				_ = now.withPack(newer, read) // it reports its own failure
			}
		}
	}
	m.fleet.reportUnreadable(p.path, err, packFix)
	return err
}

func (m *mailbox) findInPack(p *pack, q query) (found []Mail) {
	_ = m.withPack(p, func(p *pack) error {
		matches := 0
		for offset, err := range p.lookUp(q) {
			var mail Mail
			if err == nil {
				mail, err = p.mailAt(m.owner, offset)
			}
			if err != nil {
				return err
			}
			// Retirees' copies of one message count once.
			another := matches == 0 || found[len(found)-1].File != mail.File
			if another && q.newest > 0 && matches == q.newest || q.wanted != nil && !q.wanted(string(mail.File)) {
				break
			}
			if q.accepts(q.key.of(mail)) && (q.owner == "" || q.owner == mail.Owner) {
				if found = append(found, mail); another {
					matches++
				}
			}
		}
		return nil
	})
	return found
}

// packedAs returns the packed mail that has a given file name.
func (m *mailbox) packedAs(name protocol.MessageName) (packed []Mail) {
	for _, p := range m.listPacks() {
		stamp := string(name[:min(len(name), len(p.last))])
		if stamp > p.last {
			break
		} else if stamp >= p.first {
			packed = append(packed, slices.DeleteFunc(m.findInPack(p, byID(name.ID())), func(mail Mail) bool { return mail.File != name })...)
		}
	}
	return packed
}

func (m *mailbox) readPack(p *pack) (entries []packEntry, err error) {
	err = m.withPack(p, func(p *pack) error {
		read, err := p.readAll()
		entries = append(entries, read...)
		return err
	})
	return entries, err
}
