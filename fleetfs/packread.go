package fleetfs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sort"
	"strconv"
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

	file    *os.File // nil until it is needed
	size    int64
	lines   int
	index   io.ReaderAt
	lookups int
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
		offsets, err := p.lookUp(q)
		for i, matches := len(offsets)-1, 0; i >= 0 && err == nil && (q.newest == 0 || matches < q.newest); i-- {
			var mail Mail
			if mail, err = p.mailAt(m.owner, offsets[i]); err == nil && q.accepts(q.key.of(mail.Message)) {
				found, matches = append(found, mail), matches+1
			}
			if err == nil && q.wanted != nil && !q.wanted(string(mail.File)) {
				break
			}
		}
		return err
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
	file, size, err := openFile(f.root, p.path, maxPackFile)
	if err != nil {
		return err
	}
	header := make([]byte, headerWidth)
	_, _ = file.ReadAt(header, 0) // a short one does not parse
	if p.lines, err = parsePackHeader(header, size); err != nil {
		return errors.Join(err, file.Close())
	}
	p.file, p.size, p.lookups = file, size, 0
	p.index = io.NewSectionReader(file, int64(headerWidth), int64(p.lines)*indexWidth)
	return nil
}

// lookUp returns the offsets of the entries that may match.
func (p *pack) lookUp(q query) (offsets []int64, err error) {
	const worthLoading = 64 // lookups, after which the whole index is cheaper
	if p.lookups++; p.lookups == worthLoading {
		index, err := p.indexLines(0, p.lines)
		if err != nil {
			return nil, err
		}
		p.index = bytes.NewReader(index)
	}
	term := indexTerm(q.key, q.value)
	if !q.prefix {
		term = fmt.Sprintf("%-*s", termWidth, term)
	}
	line := make([]byte, len(term))
	termAt := func(i int) string {
		_, _ = p.index.ReadAt(line, int64(i)*indexWidth) // open checked the size
		return string(line)
	}
	start := sort.Search(p.lines, func(i int) bool { return termAt(i) >= term })
	if start == p.lines || termAt(start) != term {
		return nil, nil
	}
	count := sort.Search(p.lines-start, func(i int) bool { return termAt(start+i) > term })
	matching, err := p.indexLines(start, count)
	for line := range slices.Chunk(matching, indexWidth) {
		offset, badNumber := strconv.ParseUint(string(line[termWidth+1:indexWidth-1]), 10, 40)
		if badNumber != nil {
			return nil, errBadPack
		}
		offsets = append(offsets, int64(offset))
	}
	return offsets, err
}

func (p *pack) indexLines(start, count int) ([]byte, error) {
	lines := make([]byte, count*indexWidth)
	_, err := io.ReadFull(io.NewSectionReader(p.index, int64(start)*indexWidth, int64(len(lines))), lines)
	return lines, err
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
