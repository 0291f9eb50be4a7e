package cache

import (
	"encoding/binary"
	"hash/fnv"
	"iter"
)

const buckets = 1024

// A Map leads from a key to short values. It keeps only a hash of each key, so
// a key can also lead to another's values, and the caller checks what it finds.
type Map struct {
	// Head is for the caller's own use.
	Head    []byte
	buckets [buckets][]byte // runs of a hash, a length and a value
}

func place(key string) (bucket int, hash uint32) {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(key))
	mixed := sum.Sum64() * 0x9e3779b97f4a7c15 // keys that differ only at the end must spread too
	return int(mixed >> 54), uint32(mixed >> 22)
}

// Add gives a key one more value, of up to 255 bytes.
func (m *Map) Add(key, value string) {
	bucket, hash := place(key)
	m.buckets[bucket] = append(append(binary.LittleEndian.AppendUint32(m.buckets[bucket], hash), byte(len(value))), value...)
}

const pairHead = 5

func pairs(bucket []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(bucket) >= pairHead {
			end := min(len(bucket), pairHead+int(bucket[pairHead-1]))
			if !yield(bucket[:end]) {
				return
			}
			bucket = bucket[end:]
		}
	}
}

func valuesIn(bucket []byte, hash uint32) (values []string) {
	for pair := range pairs(bucket) {
		if binary.LittleEndian.Uint32(pair) == hash {
			values = append(values, string(pair[pairHead:]))
		}
	}
	return values
}

// Get returns a key's values, in the order in which they were added.
func (m *Map) Get(key string) []string {
	bucket, hash := place(key)
	return valuesIn(m.buckets[bucket], hash)
}

// Drop removes the values that unwanted accepts, from every key.
func (m *Map) Drop(unwanted func(value []byte) bool) {
	for i, bucket := range m.buckets {
		kept := bucket[:0]
		for pair := range pairs(bucket) {
			if !unwanted(pair[pairHead:]) {
				kept = append(kept, pair...)
			}
		}
		m.buckets[i] = kept
	}
}

// Encode returns the map's file.
func (m *Map) Encode(about string) []byte {
	return Encode(about, append(m.buckets[:], m.Head))
}

// Get is [Map.Get] on a map's file, of which it reads a thousandth.
func (f File) Get(key string) (values []string, ok bool) {
	bucket, hash := place(key)
	row, ok := f.Row(bucket)
	if !ok {
		return nil, false
	}
	return valuesIn(row, hash), true
}

// Head returns that of a map's file.
func (f File) Head() (head []byte, ok bool) { return f.Row(buckets) }

// Map reads the whole of a map's file. A damaged one gives an empty map.
func (f File) Map() (m *Map, ok bool) {
	m = &Map{}
	m.Head, ok = f.Head()
	for i := 0; ok && i < buckets; i++ {
		m.buckets[i], ok = f.Row(i)
	}
	if !ok {
		return &Map{}, false
	}
	return m, true
}
