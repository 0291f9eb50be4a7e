package fleetfs

import (
	"errors"
	"os"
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
	probed map[int]string // the terms of the index that a search has read, by window
}

func archivePath(owner string) string { return archiveDir + "/" + owner }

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
	file, info, err := f.openFile(p.path, maxPackFile)
	if err != nil {
		return err
	}
	header := make([]byte, headerWidth)
	_, _ = file.ReadAt(header, 0) // a short one does not parse
	if p.lines, err = parsePackHeader(header, info.Size()); err != nil {
		return errors.Join(err, file.Close())
	}
	p.file, p.size, p.probed = file, info.Size(), map[int]string{}
	return nil
}

func (p *pack) close() {
	if p.file != nil {
		_ = p.file.Close()
		p.file = nil
	}
}

func (p *pack) mailAt(owner string, offset int64) (Mail, error) {
	offset += int64(p.bodyStart())
	line := make([]byte, maxEntryLine)
	read, _ := p.file.ReadAt(line, offset) // the last entry may be shorter
	entry, size, start, err := parseEntryLine(line[:read])
	if err != nil {
		return Mail{}, err
	}
	entry.data = make([]byte, size)
	if _, err := p.file.ReadAt(entry.data, offset+int64(start)); err != nil {
		return Mail{}, errBadPack
	}
	return entry.parse(owner)
}
