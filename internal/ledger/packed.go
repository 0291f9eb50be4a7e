package ledger

import (
	"slices"
	"strings"
	"sync"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/state"
)

// Packs names the packs that this machine has accepted. A pack never changes, so
// whatever is worked out from one can be kept under its name. The caller must not
// change the list.
func (l *Ledger) Packs() []string {
	folder, err := fleetfs.OpenFolder(l.kept("packs"))
	if err != nil {
		return nil
	}
	defer folder.Close()
	l.listing.Lock()
	defer l.listing.Unlock()
	if names, changed, _ := l.listing.Names(folder, "."); changed {
		l.listing.packs = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, packSuffix) })
	}
	return l.listing.packs
}

// A packListing spares a viewer the listing of every pack for each page.
type packListing struct {
	sync.Mutex
	fleetfs.Listing
	packs []string
}

// Packed returns one pack's records of the subjects that start with any prefix.
// A subject that was reopened has others elsewhere.
func (l *Ledger) Packed(pack string, prefixes ...string) []state.Entry {
	return appendEntries(nil, slices.DeleteFunc(l.readPack(pack), func(f *frame) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.subject, prefix) })
	}))
}
