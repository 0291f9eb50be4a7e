package ledger

import (
	"iter"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetfs/fleet/internal/state"
)

// History is Entries with the archive, of which it reads all of that kind.
func (l *Ledger) History(prefix string) []state.Entry {
	entries, packs := l.Entries(prefix), l.packsOfKind(prefix)
	parts, live := make([][]state.Entry, len(packs)), subjectsOf(entries)
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, pack := range packs {
		readers.Go(func() error {
			parts[i] = l.archivedIn(pack.name, prefix, live)
			return nil
		})
	}
	_ = readers.Wait()
	return slices.Concat(append(parts, entries)...)
}

// Backwards yields the records of History in parts, the newest first. With each
// comes a stamp, after which none of those yet to come was created.
func (l *Ledger) Backwards(prefix string) iter.Seq2[[]state.Entry, string] {
	return func(yield func([]state.Entry, string) bool) {
		part := l.Entries(prefix)
		live := subjectsOf(part)
		for _, pack := range l.packsOfKind(prefix) {
			if !yield(part, pack.newest) {
				return
			}
			part = l.archivedIn(pack.name, prefix, live)
		}
		yield(part, "")
	}
}

type datedPack struct{ newest, name string }

func (l *Ledger) packsOfKind(prefix string) (packs []datedPack) {
	l.mu.Lock()
	values := l.packsWith(datedKey(prefix))
	l.mu.Unlock()
	slices.Sort(values)
	for _, value := range slices.Backward(slices.Compact(values)) {
		newest, name, _ := strings.Cut(value, " ")
		packs = append(packs, datedPack{newest, name})
	}
	return packs
}

// archivedIn leaves out the subjects that have been reopened, and so are live.
func (l *Ledger) archivedIn(pack, prefix string, live map[string]bool) []state.Entry {
	return appendEntries(nil, slices.DeleteFunc(l.readPack(pack), func(f *frame) bool {
		return !strings.HasPrefix(f.subject, prefix) || live[f.subject]
	}))
}

func subjectsOf(entries []state.Entry) map[string]bool {
	subjects := map[string]bool{}
	for _, entry := range entries {
		subjects[entry.Subject] = true
	}
	return subjects
}
