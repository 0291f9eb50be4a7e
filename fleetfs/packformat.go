package fleetfs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// A pack is a text file, written once, that holds handled messages byte for
// byte: a header, a sorted index, then the entries. The index lines have one
// width, so a reader can search them without reading the file. See PROTOCOL.md.
const (
	packMagic   = "fleet-pack 1 "
	numberWidth = 10
	headerWidth = len(packMagic) + numberWidth + 1
	termWidth   = 24
	indexWidth  = termWidth + 1 + numberWidth + 1
	entryMark   = "=== "
	// maxEntryLine allows for the longest owner and file name.
	maxEntryLine = 400
)

var errBadPack = errors.New("it is damaged, or comes from a newer version")

type packEntry struct {
	owner string // only in the packs that retirees share
	name  protocol.MessageName
	data  []byte
	end   int // where the next one starts, in what it was decoded from
}

func (e packEntry) parse(owner string) (Mail, error) {
	mail, err := parseMail(cmp.Or(e.owner, owner), e.name, e.data)
	mail.Handled = true
	return mail, err
}

// indexTerm spells a key in at most termWidth printable bytes. Different values
// can share a term, so a reader checks what it finds.
func indexTerm(key indexKey, value string) string {
	term := []byte(string(key) + ":" + value[:min(len(value), termWidth-2)])
	for i, c := range term {
		if c <= ' ' || c > '~' {
			term[i] = '?'
		}
	}
	return string(term)
}

// encodePack takes entries in order of name, and the index terms of each.
func encodePack(entries []packEntry, terms [][]string) []byte {
	var index []string
	var body []byte
	for i, entry := range entries {
		for _, term := range terms[i] {
			index = append(index, fmt.Sprintf("%-*s %0*d\n", termWidth, term, numberWidth, len(body)))
		}
		body = fmt.Appendf(body, "%s%d %s\n%s\n", entryMark, len(entry.data), path.Join(entry.owner, string(entry.name)), entry.data)
	}
	slices.Sort(index)
	return append(fmt.Appendf(nil, "%s%0*d\n%s", packMagic, numberWidth, len(index), strings.Join(index, "")), body...)
}

// parsePackHeader returns the number of lines in the index.
func parsePackHeader(header []byte, fileSize int64) (int, error) {
	digits, ok := bytes.CutPrefix(bytes.TrimSuffix(header, []byte("\n")), []byte(packMagic))
	lines, err := strconv.ParseUint(string(digits), 10, 24)
	if !ok || err != nil || int64(headerWidth)+int64(lines)*indexWidth > fileSize {
		return 0, errBadPack
	}
	return int(lines), nil
}

// parseEntryLine reads the line that starts data, and returns its own length.
func parseEntryLine(data []byte) (entry packEntry, size, lineLength int, err error) {
	line, _, whole := bytes.Cut(data[:min(len(data), maxEntryLine)], []byte("\n"))
	rest, marked := strings.CutPrefix(string(line), entryMark)
	digits, file, _ := strings.Cut(rest, " ")
	if owner, name, shared := strings.Cut(file, "/"); shared && protocol.ValidName(owner) {
		entry.owner, file = owner, name
	}
	entry.name = protocol.MessageName(file)
	size, err = strconv.Atoi(digits)
	if !whole || !marked || err != nil || size < 0 || size > protocol.MaxMessage || !protocol.IsMessageName(file) {
		return packEntry{}, 0, 0, errBadPack
	}
	return entry, size, len(line) + 1, nil
}

// decodePack returns the entries before any damage, with an error if there is.
func decodePack(data []byte) (entries []packEntry, err error) {
	lines, err := parsePackHeader(data[:min(len(data), headerWidth)], int64(len(data)))
	if err != nil {
		return nil, err
	}
	indexed := bytes.Count(data[:headerWidth+lines*indexWidth], []byte("\n"+indexTerm(keyID, "")))
	if entries, err = decodeEntries(data, headerWidth+lines*indexWidth); len(entries) != indexed {
		return entries, errBadPack
	}
	return entries, err
}

func decodeEntries(data []byte, at int) (entries []packEntry, err error) {
	for at < len(data) {
		entry, size, lineLength, err := parseEntryLine(data[at:])
		start := at + lineLength
		if at = start + size + 1; err != nil || at > len(data) {
			return entries, errBadPack
		}
		entry.data, entry.end = data[start:at-1], at
		entries = append(entries, entry)
	}
	return entries, nil
}
