package fleetfs

import (
	"slices"
	"sync"

	"github.com/fleetfs/fleet/protocol"
)

// retiredOwner, which is no agent's name, has the packs that retired agents share.
// With a directory each, any question about the whole fleet would have to visit
// them all, as a file may arrive late in any.
const retiredOwner = "_retired"

// retirees is one look at those packs, which mailboxes can share. Mail moves there
// last, so it is looked at last.
type retirees struct {
	sync.Mutex
	*mailbox
}

func (f *Fleet) retirees() *retirees {
	box := f.mailbox(retiredOwner)
	box.inbox.listed, box.done.listed = true, true // it has neither
	return &retirees{mailbox: box}
}

// latest sees the packs that have come since the last look.
func (r *retirees) latest() *mailbox {
	if r.packsOpen && !slices.Equal(r.packNames, r.fleet.namesOrReport(archivePath(retiredOwner))) {
		r.closePacks()
	}
	return r.mailbox
}

func (m *mailbox) lockRetirees() *retirees {
	if m.retirees == nil {
		m.retirees, m.ownsRetirees = m.fleet.retirees(), true
	}
	m.retirees.Lock()
	return m.retirees
}

// findRetired adds to found what the mailbox's owner left when it retired before.
func (m *mailbox) findRetired(q query, found []Mail) []Mail {
	r := m.lockRetirees()
	defer r.Unlock()
	if m.retiredIn == nil {
		m.retiredIn = map[string]bool{}
		r.latest()
	}
	for _, p := range r.listPacks() {
		if q.enough != nil && q.enough(found, p) {
			break
		}
		if _, known := m.retiredIn[p.path]; !known { // so that no query reads all the others' mail
			m.retiredIn[p.path] = r.findInPack(p, query{key: keyOwner, value: m.owner, newest: 1}) != nil
		}
		if m.retiredIn[p.path] {
			q.owner = m.owner
			found = append(found, r.findInPack(p, q)...)
		}
	}
	return found
}

// retiredAs is packedAs for the same mail.
func (m *mailbox) retiredAs(name protocol.MessageName) []Mail {
	r := m.lockRetirees()
	defer r.Unlock()
	return slices.DeleteFunc(r.packedAs(name), func(mail Mail) bool { return mail.Owner != m.owner })
}
