package standing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// Library returns the text of each entry, by label: ours, and those that the owner published.
func Library(own *ledger.Ledger) map[string]string {
	entries, published := definition.Examples(), own.Entries(state.LibraryPrefix)
	slices.SortFunc(published, func(a, b state.Entry) int { return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(b.ID, a.ID)) })
	for _, entry := range published {
		if publication, ok := state.Decode[state.Publication](entry); ok {
			entries[entry.Subject[len(state.LibraryPrefix):]] = publication.Definition
		}
	}
	return entries
}

// Publish adds an entry to the owner's library. None is ever changed.
func Publish(own *ledger.Ledger, label string, d definition.Definition) error {
	if err := cmp.Or(definition.CheckName(label), d.Check()); err != nil {
		return err
	}
	return own.Exclusively(func() error {
		if earlier, taken := Library(own)[label]; earlier == d.JSON() {
			return nil
		} else if taken {
			return fmt.Errorf("the library has %s, and an entry never changes: pick another label", label)
		}
		_, err := own.Write(ledger.Draft{
			Subject: state.LibraryPrefix + label, By: state.Person,
			Payload: state.Publication{Definition: d.JSON()},
		})
		return err
	})
}
