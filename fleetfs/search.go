package fleetfs

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// Search returns the mail that match accepts, oldest first. match is called
// from several goroutines.
func (h *History) Search(match func(Mail) bool) []Mail {
	found, _ := h.search(search{match: match}, 0)
	return found
}

// Grep returns the last messages whose subject or body holds some text, in any
// letter case, and whether there are earlier ones. A limit of 0 returns them all.
func (h *History) Grep(text string, limit int) (found []Mail, more bool) {
	needle := strings.ToLower(text)
	return h.search(search{needle: needle, match: func(mail Mail) bool {
		return slices.ContainsFunc(searchable(mail), func(text string) bool { return strings.Contains(text, needle) })
	}}, limit)
}

// Before returns the last messages whose files' names sort before one, and whether
// there are earlier ones. With no name, it returns the last of all.
func (h *History) Before(name protocol.MessageName, limit int) (found []Mail, more bool) {
	return h.search(search{before: name, match: func(Mail) bool { return true }}, limit)
}

func searchable(mail Mail) []string {
	return []string{strings.ToLower(mail.Subject), strings.ToLower(mail.Body)}
}

type search struct {
	*tally
	match func(Mail) bool
	// needle is in the searchable text of all that match accepts.
	needle string
	before protocol.MessageName // if set, no later name is read
}

func (s search) reads(name protocol.MessageName) bool {
	return (s.before == "" || name < s.before) && s.wants(string(name))
}

func (h *History) search(s search, limit int) (found []Mail, more bool) {
	s.tally = &tally{limit: limit, identity: func(mail Mail) string {
		return mail.originalName() + "\x00" + string(mail.Type) + mail.Subject + "\x00" + mail.Body
	}}
	leads := h.leads(anyMail, func(box *mailbox) string { return string(slices.Max(box.inbox.names())) })
	found, more = s.gather(leads, h.retirees, func(box *mailbox) {
		loose := box.readTrays(s.reads, 0)
		s.add(slices.DeleteFunc(loose, func(mail Mail) bool { return !s.match(mail) }))
		for _, p := range box.listPacks() {
			if s.wants(p.last+afterAll) && (s.before == "" || p.first <= string(s.before)) {
				_ = box.withPack(p, func(p *pack) error { return s.inPack(box, p) })
			}
		}
	})
	return MergeCopies(found), more
}

func (s search) inPack(box *mailbox, p *pack) error {
	blocks, sieved := box.sift(p, s.needle)
	if !sieved {
		entries, err := p.readAll()
		s.among(box.owner, entries)
		if err == nil && s.needle != "" {
			box.saveSieve(p, entries)
		}
		return err
	}
	for _, block := range slices.Backward(blocks) {
		entries, err := p.readBlock(block)
		s.among(box.owner, entries)
		if err != nil || len(entries) > 0 && !s.wants(string(entries[0].name)) {
			return err
		}
	}
	return nil
}

func (s search) among(owner string, entries []packEntry) {
	s.add(collect(entries, func(entry packEntry) (Mail, bool) {
		if !s.reads(entry.name) {
			return Mail{}, false
		}
		mail, err := entry.parse(owner)
		return mail, err == nil && s.match(mail)
	}))
}
