package fleetfs

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// Import files messages as handled by an agent that has no mail yet, much as
// handling them one by one would have left them. answered says whether a task or
// a question has had its reply. The loose files are not flushed.
func (f *Fleet) Import(owner string, messages []protocol.Message, answered func(id string) bool) (err error) {
	entries, size := make([]packEntry, len(messages)), 1
	for i, message := range messages {
		if entries[i].data, err = message.Encode(); err != nil {
			return err
		}
		entries[i].name, size = message.Name(), size+len(entries[i].data)
	}
	slices.SortFunc(entries, func(a, b packEntry) int { return cmp.Compare(a.name, b.name) })
	return (&Agent{fleet: f, name: owner}).write(func(w writer) error {
		const batch = packAt - keepLoose
		p := packer{writer: w, owner: owner, answered: func(mail Mail) bool { return answered(mail.ID) }, release: func() {}}
		for len(entries) >= packAt {
			count := batch // doubled, as packs of like size merge
			for 2*count <= len(entries)-keepLoose && 2*count*(size/len(messages)) <= packTarget {
				count *= 2
			}
			p.entries, entries = entries[:count], entries[count:]
			if err := p.flush(); err != nil {
				return err
			}
		}
		err := w.makeDir(donePath(owner))
		for _, entry := range entries {
			err = cmp.Or(err, w.root.WriteFile(donePath(owner)+"/"+string(entry.name), entry.data, filePerm))
		}
		return err
	})
}
