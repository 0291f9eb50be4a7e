package ledger

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// Packs names the packs that this machine has accepted. A pack never changes, so
// whatever is worked out from one can be kept under its name.
func (l *Ledger) Packs() []string { return l.keptPacks() }

// Packed returns one pack's records of the subjects that start with any prefix.
// A subject that was reopened has others elsewhere.
func (l *Ledger) Packed(pack string, prefixes ...string) []state.Entry {
	return appendEntries(nil, slices.DeleteFunc(l.readPack(pack), func(f *frame) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.subject, prefix) })
	}))
}
