package fleetfs

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

const (
	packSuffix  = ".txt"
	maxPackFile = 64 << 20
	packFix     = "it is kept: restore it from another machine, or upgrade fleet"
)

// A pack is the file archive/OWNER/FIRST--LAST--RANDOM.txt, where FIRST and
// LAST are the stamps of its oldest and newest messages.
type pack struct {
	path        string
	first, last string

	file   *os.File // nil until it is needed
	size   int64
	lines  int
	probed map[int]string // the terms of the index that a search has read, by line
}

func archivePath(owner string) string { return archiveDir + "/" + owner }

// spans reports whether the pack may hold a file, without opening the pack.
func (p *pack) spans(name protocol.MessageName) bool {
	stamp := string(name[:min(len(name), len(p.last))])
	return p.first <= stamp && stamp <= p.last
}

// listPacks puts the pack with the newest mail first.
func (m *mailbox) listPacks() []*pack {
	if !m.packsOpen {
		m.packsOpen = true
		for _, name := range m.fleet.namesOrReport(archivePath(m.owner)) {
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
		if pack.file != nil {
			_ = pack.file.Close()
			pack.file = nil
		}
	}
	m.packs, m.packsOpen = nil, false
}

// withPack runs read on a pack or, if that has just been merged away, on the
// packs that have appeared since it was listed.
func (m *mailbox) withPack(p *pack, read func(*pack) error) error {
	err := p.open(m.fleet)
	if err == nil {
		err = read(p)
	} else if errors.Is(err, fs.ErrNotExist) {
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
			} else if q.accepts(q.key.of(mail.Message)) {
				found, matches = append(found, mail), matches+1
			}
			if q.newest > 0 && matches == q.newest || q.wanted != nil && !q.wanted(string(mail.File)) {
				break
			}
		}
		return nil
	})
	return found
}

func (m *mailbox) readPack(p *pack) (entries []packEntry, err error) {
	err = m.withPack(p, func(p *pack) error {
		read, err := p.readAll()
		entries = append(entries, read...)
		return err
	})
	return entries, err
}

// readAll returns the entries before any damage, with an error if there is.
func (p *pack) readAll() ([]packEntry, error) {
	data := make([]byte, p.size)
	if _, err := p.file.ReadAt(data, 0); err != nil {
		return nil, err
	}
	return decodePack(data)
}

func (p *pack) readBlock(b block) ([]packEntry, error) {
	data := make([]byte, b.end-b.start)
	if _, err := p.file.ReadAt(data, int64(b.start)); err != nil {
		return nil, err
	}
	return decodeEntries(data, 0)
}

func (p *pack) bodyStart() int { return headerWidth + p.lines*indexWidth }

func (p *pack) open(f *Fleet) error {
	if p.file != nil {
		return nil
	}
	file, size, err := f.openFile(p.path, maxPackFile)
	if err != nil {
		return err
	}
	header := make([]byte, headerWidth)
	_, _ = file.ReadAt(header, 0) // a short one does not parse
	if p.lines, err = parsePackHeader(header, size); err != nil {
		return errors.Join(err, file.Close())
	}
	p.file, p.size, p.probed = file, size, map[int]string{}
	return nil
}

func (p *pack) mailAt(owner string, offset int64) (Mail, error) {
	offset += int64(p.bodyStart())
	line := make([]byte, maxEntryLine)
	read, _ := p.file.ReadAt(line, offset) // the last entry may be shorter
	name, size, start, err := parseEntryLine(line[:read])
	if err != nil {
		return Mail{}, err
	}
	entry := packEntry{name: name, data: make([]byte, size)}
	if _, err := p.file.ReadAt(entry.data, offset+int64(start)); err != nil {
		return Mail{}, errBadPack
	}
	return entry.parse(owner)
}
