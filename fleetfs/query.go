package fleetfs

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// A query asks a mailbox for the mail with some key, which packs index.
type query struct {
	key    indexKey
	value  string
	prefix bool
	owner  string // if set, picks one agent's mail from a pack that retirees share
	// newest, if not 0, lets each place stop after so many of its last matches.
	newest int
	// wanted, if set, says whether a name is new enough to be read.
	wanted func(name string) bool
	// enough, if set, is asked before each pack, from the newest to the oldest,
	// and ends the search with true.
	enough func(found []Mail, next *pack) bool
}

type indexKey byte

const (
	keyID      indexKey = 'i'
	keyFrom    indexKey = 'f'
	keyReplyTo indexKey = 'r'
	// keyOpen is the sender of a task or question. Packs leave it out once
	// that is answered, so finding what is open does not cost the whole history.
	keyOpen indexKey = 'o'
	// keyOwner is only in the packs that retirees share.
	keyOwner indexKey = 't'
)

func byID(id string) query      { return query{key: keyID, value: id} }
func repliesTo(id string) query { return query{key: keyReplyTo, value: id} }

// openFrom with no sender asks for everyone's.
func openFrom(sender string) query { return query{key: keyOpen, value: sender, prefix: sender == ""} }

// of returns the key's value for a message, or "" if it has none.
func (k indexKey) of(m Mail) string {
	switch {
	case k == keyID:
		return m.ID
	case k == keyOwner:
		return m.Owner
	case k == keyReplyTo:
		return m.ReplyTo
	case k == keyFrom, m.Type.WantsReply():
		return m.From
	}
	return ""
}

// termsOf returns the index terms of a message.
func termsOf(mail Mail, answered func(Mail) bool) (terms []string) {
	for _, key := range []indexKey{keyID, keyFrom, keyReplyTo, keyOpen} {
		if value := key.of(mail); value != "" && (key != keyOpen || !answered(mail)) {
			terms = append(terms, indexTerm(key, value))
		}
	}
	return terms
}

func (q query) accepts(value string) bool {
	return value != "" && (value == q.value || q.prefix && strings.HasPrefix(value, q.value))
}

// mayMatch rules a file out by its name where it can, to save reading it.
func (q query) mayMatch(name protocol.MessageName) bool {
	if q.key == keyID {
		return strings.Contains(string(name), q.value) && q.accepts(name.ID())
	}
	from := name.From()
	return (from == "" || q.accepts(from)) && (q.wanted == nil || q.wanted(string(name)))
}

// find returns the mailbox's matching mail, oldest first, each message once.
func (m *mailbox) find(q query) []Mail { return withoutRepeats(m.findRetired(q, m.findOwn(q))) }

// findOwn leaves out the retirees' packs.
func (m *mailbox) findOwn(q query) []Mail {
	found := m.findLoose(q)
	for _, pack := range m.listPacks() {
		if q.enough != nil && q.enough(found, pack) {
			break
		}
		found = append(found, m.findInPack(pack, q)...)
	}
	return withoutRepeats(found)
}

func (m *mailbox) findLoose(q query) []Mail {
	if q.key == keyReplyTo {
		m.readLoose()
		return slices.Clone(m.replies[q.value])
	}
	return slices.DeleteFunc(m.readTrays(q.mayMatch, q.newest), func(mail Mail) bool { return !q.accepts(q.key.of(mail)) })
}

// readLoose reads everything outside the packs, once.
func (m *mailbox) readLoose() {
	if m.replies == nil {
		m.replies = map[string][]Mail{}
		for _, mail := range m.readTrays(func(protocol.MessageName) bool { return true }, 0) {
			if mail.ReplyTo != "" {
				m.replies[mail.ReplyTo] = append(m.replies[mail.ReplyTo], mail)
			}
		}
	}
}

// readTrays follows a file that moves while it reads.
func (m *mailbox) readTrays(wanted func(protocol.MessageName) bool, newest int) []Mail {
	pick := func(t *tray) (names []protocol.MessageName) {
		for _, name := range t.names() {
			if wanted(name) {
				names = append(names, name)
			}
		}
		if newest > 0 {
			return names[max(0, len(names)-newest):]
		}
		return names
	}
	unread, moved := m.inbox.readAll(pick(&m.inbox))
	handled, packed := m.done.readAll(append(moved, pick(&m.done)...))
	if len(packed) > 0 {
		m.closePacks()
	}
	return append(unread, handled...)
}

// withoutRepeats sorts mail and keeps one copy of each message for each owner,
// a handled one if there is any.
func withoutRepeats(mail []Mail) []Mail {
	slices.SortStableFunc(mail, oldestFirst)
	kept := mail[:0]
	for _, next := range mail {
		if last := len(kept) - 1; last >= 0 && kept[last].Owner == next.Owner && kept[last].sameAs(next) {
			kept[last].Handled = kept[last].Handled || next.Handled
		} else {
			kept = append(kept, next)
		}
	}
	return kept
}
