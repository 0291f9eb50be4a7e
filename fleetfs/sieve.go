package fleetfs

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path"
	"slices"

	"github.com/fleetfs/fleet/internal/cache"
)

// A sieve is a cache that says which blocks of a pack cannot hold some text. Each
// run of four bytes falls in a bucket, which has a bit for each block. A row holds
// some buckets, and the row after those says where the blocks end.
const (
	sievesDir     = LocalDir + "/sieves"
	blockSize     = 12 << 10
	gramWidth     = 4
	bucketBits    = 14
	bucketsPerRow = 32
	sieveRows     = 1 << bucketBits / bucketsPerRow
)

// A block is a run of whole entries, by its offsets in the pack.
type block struct{ start, end int }

func bucketOf(gram uint32) int { return int(gram * 0x9e3779b1 >> (32 - bucketBits)) }

func eachBucket(text string, do func(bucket int)) {
	var gram uint32
	for i := range len(text) {
		gram = gram<<8 | uint32(text[i])
		if i >= gramWidth-1 {
			do(bucketOf(gram))
		}
	}
}

func (p *pack) worthSieving() bool { return p.size > 2*blockSize }
func (p *pack) sievePath() string  { return sievesDir + p.path[len(archiveDir):] }

func (p *pack) sieveAbout() string {
	info, err := p.file.Stat()
	if err != nil {
		return ""
	}
	return fmt.Sprint("sieve 1 ", p.path, p.size, info.ModTime().UnixNano())
}

// sift returns the blocks of an open pack that may hold a needle, if it has a sieve.
func (m *mailbox) sift(p *pack, needle string) (blocks []block, ok bool) {
	const enough = 32 // grams, after which little more is ruled out
	if !p.worthSieving() || needle == "" {
		return nil, false
	}
	file, info, err := m.fleet.openFile(p.sievePath(), maxPackFile)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	sieve := cache.Open(file, info.Size(), p.sieveAbout())
	var buckets []int
	eachBucket(needle, func(bucket int) { buckets = append(buckets, bucket) })
	slices.Sort(buckets) // any are as good as the first
	var possible []byte
	for _, bucket := range slices.Compact(buckets[:min(len(buckets), enough)]) {
		row, ok := sieve.Row(bucket / bucketsPerRow)
		if !ok {
			return nil, false
		}
		width, left := len(row)/bucketsPerRow, byte(0)
		bits := row[bucket%bucketsPerRow*width:][:width]
		for i := range min(len(possible), width) {
			bits[i] &= possible[i]
		}
		for _, each := range bits {
			left |= each
		}
		possible = bits
		if left == 0 {
			return nil, true
		}
	}
	ends, ok := sieve.Row(sieveRows)
	for i, start := 0, p.bodyStart(); ok && i < len(ends)/4; i++ {
		end := int(binary.LittleEndian.Uint32(ends[4*i:]))
		ok = start < end && int64(end) <= p.size
		if i/8 >= len(possible) || possible[i/8]>>(i%8)&1 == 1 {
			blocks = append(blocks, block{start, end})
		}
		start = end
	}
	return blocks, ok
}

// saveSieve takes all of a pack's entries. It also clears away the sieves of
// packs that have been merged.
func (m *mailbox) saveSieve(p *pack, entries []packEntry) {
	if !p.worthSieving() || !slices.IsSortedFunc(entries, func(a, b packEntry) int { return cmp.Compare(a.name, b.name) }) {
		return
	}
	if _, err := m.fleet.lockFile(cacheDesk + "/lock"); err != nil {
		return // a read-only fleet is only slower
	}
	data := cache.Encode(p.sieveAbout(), sieveOf(m.owner, entries, p.bodyStart()))
	_ = m.fleet.withDesk(cacheDesk, func(w writer, _ []string) error {
		dir := path.Dir(p.sievePath())
		names, _ := w.Names(dir)
		for _, name := range names {
			if !w.has(archivePath(m.owner) + "/" + name) {
				_ = w.RemoveFile(dir + "/" + name)
			}
		}
		return w.putHint(p.sievePath(), data)
	})
}

func sieveOf(owner string, entries []packEntry, start int) (rows [][]byte) {
	var blocks [][]packEntry
	var ends []byte
	first := 0
	for i, entry := range entries {
		if entry.end-start >= blockSize || i == len(entries)-1 {
			blocks, ends = append(blocks, entries[first:i+1]), binary.LittleEndian.AppendUint32(ends, uint32(entry.end))
			first, start = i+1, entry.end
		}
	}
	// Each byte of a bucket is made apart, in a column that fits the processor's cache.
	columns := collect(slices.Collect(slices.Chunk(blocks, 8)), func(eight [][]packEntry) (*[1 << bucketBits]byte, bool) {
		var column [1 << bucketBits]byte
		for bit, entries := range eight {
			for _, entry := range entries {
				mail, _ := entry.parse(owner)
				for _, text := range searchable(mail) {
					eachBucket(text, func(bucket int) { column[bucket] |= 1 << bit })
				}
			}
		}
		return &column, true
	})
	bits := make([]byte, len(columns)<<bucketBits)
	for i, column := range columns {
		for bucket, each := range column {
			bits[bucket*len(columns)+i] = each
		}
	}
	return append(slices.Collect(slices.Chunk(bits, max(1, len(columns)*bucketsPerRow))), ends)
}
