package fleetfs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// Done marks messages as handled, and returns their whole ids. A message that
// was handled already is no error; an unknown one is, and then nothing changes.
// See [History.Find] for what a reference can be.
func (a *Agent) Done(refs ...string) (ids []string, err error) {
	err = a.handle(func(box *mailbox, unread []protocol.MessageName) (chosen []protocol.MessageName, err error) {
		for _, ref := range refs {
			names := slices.DeleteFunc(slices.Clone(unread), func(name protocol.MessageName) bool { return !parseRef(ref).names(name) })
			id := parseRef(ref).id
			if len(names) == 0 {
				found, err := findRef(box.find, ref, "the mail of "+a.name)
				if err != nil {
					return nil, err
				}
				id = found[0].ID
				names = slices.DeleteFunc(slices.Clone(unread), func(name protocol.MessageName) bool {
					return !slices.ContainsFunc(found, func(mail Mail) bool { return mail.File == name })
				})
			}
			ids, chosen = append(ids, id), append(chosen, box.meantAmong(id, names)...)
		}
		return chosen, nil
	})
	return ids, err
}

// meantAmong picks from the unread messages with an id, which is usually one.
// If any with that id was shown, even one since handled, only the shown are
// meant, so that a retry dismisses nothing unseen. Otherwise the oldest is.
func (m *mailbox) meantAmong(id string, names []protocol.MessageName) []protocol.MessageName {
	for sighting := range m.fleet.sightings(m.owner) {
		if len(names) > 0 && sighting.name.ID() == id && (len(names) > 1 || sighting.name != names[0]) {
			shown, _ := m.splitBySeen(names)
			return shown
		}
	}
	return names[:min(1, len(names))]
}

// DoneAll marks as handled the mail that MarkSeen was told of, and leaves the
// rest unread.
func (a *Agent) DoneAll() (handled, left []protocol.MessageName, err error) {
	err = a.handle(func(box *mailbox, unread []protocol.MessageName) ([]protocol.MessageName, error) {
		handled, left = box.splitBySeen(unread)
		return handled, nil
	})
	return handled, left, err
}

// handle moves the chosen mail to done/, with any handled mail that came back.
func (a *Agent) handle(choose func(box *mailbox, unread []protocol.MessageName) ([]protocol.MessageName, error)) error {
	return a.write(func(w writer) error {
		box := w.mailbox(a.name)
		defer box.close()
		unread, repeats := box.sortInbox()
		chosen, err := choose(box, unread)
		if err != nil {
			return err
		}
		returned := slices.DeleteFunc(repeats, func(name protocol.MessageName) bool {
			_, isConflict := protocol.ConflictOriginal(string(name))
			return isConflict
		})
		if err := a.moveToDone(w, append(returned, chosen...)); err != nil {
			return err
		}
		a.tidy(w)
		return nil
	})
}

func (a *Agent) moveToDone(w writer, names []protocol.MessageName) error {
	if len(names) == 0 {
		return nil
	}
	box := w.mailbox(a.name)
	defer box.close()
	for _, name := range names {
		from, to := inboxPath(a.name)+"/"+string(name), donePath(a.name)+"/"+string(box.freeName(name))
		err := w.inDir(donePath(a.name), func() error { return durable.Rename(w.root, from, to) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // gone means that someone else moved it
			return err
		}
	}
	return durable.SyncDir(w.root, donePath(a.name))
}

// freeName returns the name in done/ at which a file replaces no other message.
func (m *mailbox) freeName(name protocol.MessageName) protocol.MessageName {
	if !m.done.holds(name) {
		return name
	}
	old, _, oldErr := m.done.read(name)
	if mail, _, err := m.inbox.read(name); err == nil && oldErr == nil && old.sameAs(mail) {
		return name
	}
	return protocol.MessageName(strings.TrimSuffix(string(name), ".md") + ".sync-conflict-" + protocol.NewID() + ".md")
}
