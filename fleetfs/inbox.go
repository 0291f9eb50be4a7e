package fleetfs

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A Filter picks unread mail. Its zero value picks all of it.
type Filter struct {
	From     string
	Type     protocol.Type
	Priority protocol.Priority
	Limit    int // the oldest so many; 0 for no limit
	// Skip, if set, leaves a file out without reading it.
	Skip func(protocol.MessageName) bool
}

func (f Filter) matches(mail Mail) bool {
	return (f.From == "" || mail.From == f.From) && (f.Type == "" || mail.Type == f.Type) && (f.Priority == "" || mail.Priority == f.Priority)
}

// Inbox returns unread mail, oldest first, and how much more the limit left
// out. It changes nothing: see MarkSeen and Done.
func (a *Agent) Inbox(filter Filter) (mail []Mail, left int) {
	box := a.fleet.mailbox(a.name)
	defer box.close()
	names := slices.DeleteFunc(box.unread(), func(name protocol.MessageName) bool {
		return filter.From != "" && name.From() != "" && name.From() != filter.From || filter.Skip != nil && filter.Skip(name)
	})
	// A page is chosen from the names alone, unless the filter needs the files.
	for len(names) > 0 && (filter.Limit == 0 || len(mail) < filter.Limit) {
		page := len(names)
		if filter.Limit > 0 && filter.Type == "" && filter.Priority == "" {
			page = min(page, filter.Limit-len(mail))
		}
		read, _ := box.inbox.readAll(names[:page])
		read = slices.DeleteFunc(read, func(mail Mail) bool { return !filter.matches(mail) })
		if mail == nil {
			mail = read
		} else {
			mail = append(mail, read...)
		}
		names = names[page:]
	}
	mail, left = filter.cut(mail)
	return mail, left + len(names)
}

// Owed is Inbox for the tasks and questions that the agent has yet to answer,
// even if it has marked them done.
func (a *Agent) Owed(filter Filter) (mail []Mail, left int) {
	history := a.fleet.History()
	defer history.Close()
	return filter.cut(slices.DeleteFunc(history.Owed(a.name), func(mail Mail) bool { return !filter.matches(mail) }))
}

func (f Filter) cut(mail []Mail) (kept []Mail, left int) {
	if f.Limit > 0 && len(mail) > f.Limit {
		return mail[:f.Limit], len(mail) - f.Limit
	}
	return mail, 0
}

// Unread returns the file names of an agent's unread mail, oldest first.
func (f *Fleet) Unread(agent string) []protocol.MessageName {
	box := f.mailbox(agent)
	defer box.close()
	return box.unread()
}

// UnreadCounts returns how much unread mail each card's agent has.
func (f *Fleet) UnreadCounts(cards []protocol.Card) []int {
	shared := f.retirees()
	defer shared.close()
	return collect(cards, func(card protocol.Card) (int, bool) {
		box := f.mailbox(card.Name)
		defer box.close()
		box.retirees = shared
		return len(box.unread()), true
	})
}

// unread leaves out the files that repeat a message.
func (m *mailbox) unread() []protocol.MessageName {
	unread, _ := m.sortInbox()
	return unread
}

// sortInbox tells new mail from handled mail that came back, and from the
// conflict copies that Syncthing makes.
func (m *mailbox) sortInbox() (unread, repeats []protocol.MessageName) {
	const worthListing = 64 // below this, asking for each name beats listing done/
	names := m.inbox.names()
	if len(names) > worthListing {
		m.done.names()
	}
	unread = make([]protocol.MessageName, 0, len(names))
	for _, name := range names {
		if m.isRepeat(name) {
			repeats = append(repeats, name)
		} else {
			unread = append(unread, name)
		}
	}
	return unread, repeats
}

// isRepeat reads files only when their names collide, which is rare. It must
// then compare them: two machines can give different messages one name.
func (m *mailbox) isRepeat(name protocol.MessageName) bool {
	twins := m.handledAs(name)
	original, isConflict := protocol.ConflictOriginal(string(name))
	if isConflict {
		// Of equal unread copies, the first by name is the one delivered.
		twins = slices.DeleteFunc(m.find(byID(name.ID())), func(twin Mail) bool {
			return twin.originalName() != original || !twin.Handled && twin.File >= name
		})
	}
	if len(twins) == 0 {
		return false
	}
	mail, _, err := m.inbox.read(name)
	repeat := errors.Is(err, fs.ErrNotExist) || err == nil && slices.ContainsFunc(twins, mail.sameAs)
	if repeat && isConflict {
		m.fleet.report(m.fleet.conflictProblem(m.inbox.path + "/" + string(name)))
	}
	return repeat
}

// handledAs returns the handled mail that has a given file name.
func (m *mailbox) handledAs(name protocol.MessageName) (handled []Mail) {
	if m.done.holds(name) {
		if mail, _, err := m.done.read(name); err == nil {
			handled = append(handled, mail)
		}
	}
	return slices.Concat(handled, m.packedAs(name), m.retiredAs(name))
}
