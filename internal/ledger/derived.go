package ledger

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"os"

	"github.com/fleetfs/fleet/internal/cache"
	"github.com/fleetfs/fleet/internal/state"
)

// Derived returns what derive makes of a subject that never ends. Once that has
// many records, the result is kept in a cache of this name until one more comes.
func (l *Ledger) Derived(name, subject string, derive func([]state.Entry) []byte) []byte {
	const worthKeeping = 200
	l.mu.Lock()
	frames := l.subjects[subject]
	l.mu.Unlock()
	if len(frames) < worthKeeping || l.apart {
		return derive(l.About(subject))
	}
	var sum uint64 // of the set, in any order
	for _, f := range frames {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(f.name))
		sum += hash.Sum64()
	}
	path, about := l.kept(name), fmt.Sprint(name, subject, len(frames), sum)
	data, _ := os.ReadFile(path)
	if kept, ok := cache.Open(bytes.NewReader(data), int64(len(data)), about).Row(0); ok {
		return kept
	}
	l.mu.Lock()
	entries := appendEntries(nil, frames)
	l.mu.Unlock()
	result := derive(entries)
	_ = os.WriteFile(path, cache.Encode(about, [][]byte{result}), 0o600) // half of one is never believed
	return result
}
