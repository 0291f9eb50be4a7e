package ledger

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/fleetfs/fleet/internal/cache"
	"github.com/fleetfs/fleet/internal/state"
)

// Split divides all of a ledger's records in two. It returns what summarise makes
// of the archived ones, which a cache of this name keeps, and the others as they are.
func (l *Ledger) Split(name string, summarise func([]state.Entry) []byte) (summary []byte, live []state.Entry) {
	live = l.Entries("")
	subjects, packs := subjectsOf(live), l.keptPacks()
	if len(packs) == 0 {
		return summarise(nil), live
	}
	slices.Sort(packs)
	path, about := l.kept(name), fmt.Sprint(name, packs, slices.Sorted(maps.Keys(subjects)))
	data, _ := os.ReadFile(path)
	if kept, ok := cache.Open(bytes.NewReader(data), int64(len(data)), about).Row(0); ok {
		return kept, live
	}
	var archived []state.Entry
	whole := true
	for _, pack := range packs {
		packed := l.readPack(pack)
		whole = whole && packed != nil
		archived = appendEntries(archived, slices.DeleteFunc(packed, func(f *frame) bool { return subjects[f.subject] }))
	}
	if summary = summarise(archived); whole {
		_ = os.WriteFile(path, cache.Encode(about, [][]byte{summary}), 0o600) // half of one is never believed
	}
	return summary, live
}
