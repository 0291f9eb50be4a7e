// Package cache is the form of the files that only make things faster. A reader
// takes just the rows that it needs, and each has a checksum of its own, so a
// file that is damaged, cut short or about something else gives no answer at all.
package cache

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/rand/v2"
)

// A file is a random edition, a table of each row's start, length and checksum,
// and the rows.
const (
	editionWidth = 8
	entryWidth   = 12
)

// Encode returns a file. about must say all that the rows were made from.
func Encode(about string, rows [][]byte) []byte {
	start, size := editionWidth+len(rows)*entryWidth, 0
	for _, row := range rows {
		size += len(row)
	}
	data := binary.LittleEndian.AppendUint64(make([]byte, 0, start+size), rand.Uint64())
	seed := seedOf(about, data)
	for i, row := range rows {
		for _, number := range []uint32{uint32(start), uint32(len(row)), checksum(seed, i, row)} {
			data = binary.LittleEndian.AppendUint32(data, number)
		}
		start += len(row)
	}
	for _, row := range rows {
		data = append(data, row...)
	}
	return data
}

func seedOf(about string, edition []byte) uint32 {
	return crc32.ChecksumIEEE(append([]byte(about), edition...))
}

// checksum covers the length, or a table of zeros could vouch for empty rows.
func checksum(seed uint32, number int, row []byte) uint32 {
	place := binary.LittleEndian.AppendUint64(nil, uint64(number)<<32|uint64(len(row)))
	return crc32.Update(crc32.Update(seed, crc32.IEEETable, place), crc32.IEEETable, row)
}

// A File reads what Encode wrote. It is safe for concurrent use.
type File struct {
	source io.ReaderAt
	size   int64
	seed   uint32
}

// Open checks nothing: each row is checked as it is read.
func Open(source io.ReaderAt, size int64, about string) File {
	edition := make([]byte, editionWidth)
	_, _ = source.ReadAt(edition, 0)
	return File{source, size, seedOf(about, edition)}
}

// Row returns a row, if it is whole.
func (f File) Row(number int) (row []byte, ok bool) {
	entry := make([]byte, entryWidth)
	if _, err := f.source.ReadAt(entry, int64(editionWidth+number*entryWidth)); err != nil {
		return nil, false
	}
	start, length := int64(binary.LittleEndian.Uint32(entry)), int64(binary.LittleEndian.Uint32(entry[4:]))
	if start+length > f.size {
		return nil, false
	}
	row = make([]byte, length)
	read, _ := f.source.ReadAt(row, start)
	return row, read == len(row) && checksum(f.seed, number, row) == binary.LittleEndian.Uint32(entry[8:])
}
