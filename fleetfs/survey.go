package fleetfs

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A survey is every mailbox of the fleet, and what the catalog knows of each.
// It includes those of agents whose cards are gone or yet to arrive.
type survey struct {
	places  []place
	catalog *catalog // nil in a fleet that is too small to need one
}

type place struct {
	shelf
	box        *mailbox // nil if it has no inbox, until it is needed
	catalogued bool
}

func (h *History) surveyed() *survey {
	if h.survey != nil {
		return h.survey
	}
	inboxes, archives := h.fleet.namesOrReport(inboxDir), h.fleet.namesOrReport(archiveDir)
	owners := slices.DeleteFunc(slices.Concat(inboxes, archives), func(owner string) bool { return !protocol.ValidName(owner) })
	slices.Sort(owners)
	owners = slices.Compact(owners)
	h.survey = &survey{places: make([]place, len(owners))}
	for i, owner := range owners {
		h.survey.places[i].owner = owner
		if _, has := slices.BinarySearch(inboxes, owner); has {
			h.survey.places[i].box = h.mailbox(owner)
		}
	}
	if len(owners) >= worthCataloguing {
		h.survey.consultCatalog(h.fleet)
	}
	return h.survey
}

func (s *survey) consultCatalog(f *Fleet) {
	s.places = collect(s.places, func(p place) (place, bool) {
		p.done = absent
		if p.box != nil { // in the order in which mail moves
			p.box.inbox.names()
			p.done = f.stamp(donePath(p.owner))
		}
		p.archive = f.stamp(archivePath(p.owner))
		return p, true
	})
	s.catalog = f.openCatalog()
	if stale := s.compare(); len(stale) >= worthCataloguing {
		_ = f.withDesk(cacheDesk, func(w writer, _ []string) error { return s.catalog.update(w, stale) }) // a read-only fleet is only slower
		s.compare()
	}
}

// cacheDesk is where every cache is staged.
const cacheDesk = LocalDir + "/caches"

// compare notes which mailboxes the catalog is true of, and returns those that it could be.
func (s *survey) compare() (stale []shelf) {
	noted := make(map[string]shelf, len(s.catalog.shelves))
	for _, each := range s.catalog.shelves {
		noted[each.owner] = each
	}
	for i := range s.places {
		p := &s.places[i]
		if p.catalogued = p.equal(noted[p.owner]); !p.catalogued && p.done != unsettled && p.archive != unsettled {
			stale = append(stale, p.shelf)
		}
	}
	return stale
}

// A lead is a mailbox that may hold what is wanted, under no name after newest.
type lead struct {
	*mailbox
	newest string
}

// leads returns the mailboxes that may have a key, those with the newest mail
// first. unread returns the newest such name in an inbox, or "".
func (h *History) leads(key string, unread func(*mailbox) string) (leads []lead) {
	s := h.surveyed()
	var bounds map[string]string
	ok := s.catalog != nil && s.catalog.shelves != nil
	if ok {
		if bounds, ok = s.catalog.newest(key); !ok {
			s.catalog.shelves = nil
			_ = h.fleet.RemoveFile(catalogPath) // the next look makes another
		}
	}
	for _, p := range s.places {
		newest := afterAll
		if ok && p.catalogued {
			newest = bounds[p.owner]
			if p.box != nil && len(p.box.inbox.names()) > 0 {
				newest = max(newest, unread(p.box))
			}
		}
		if newest != "" {
			leads = append(leads, lead{h.mailbox(p.owner), newest})
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.newest, a.newest) })
	return leads
}

// leadsFor is leads for a query.
func (h *History) leadsFor(q query) []lead {
	key := catalogKey(indexTerm(q.key, q.value))
	if q.prefix && (q.key != keyID || len(q.value) < shortestPrefix) {
		key = anyMail
	}
	return h.leads(key, func(box *mailbox) string {
		if q.key == keyReplyTo && !box.mayHaveUnreadReply(q.value) {
			return ""
		}
		for _, name := range slices.Backward(box.inbox.names()) {
			if q.key == keyReplyTo || q.mayMatch(name) {
				return string(name)
			}
		}
		return ""
	})
}

// everywhere returns the whole fleet's matching mail, oldest first.
func (h *History) everywhere(q query) []Mail {
	const mostOpen = 64
	leads := h.leadsFor(q)
	found := slices.Concat(collect(leads, func(l lead) ([]Mail, bool) {
		if len(leads) > mostOpen {
			defer l.close()
		}
		return l.findOwn(q), true
	})...)
	return withoutRepeats(append(found, h.retirees.latest().findOwn(q)...))
}

func (m *mailbox) mayHaveUnreadReply(id string) bool {
	if m.unreadReplies == nil {
		mail, moved := m.inbox.readAll(m.inbox.names())
		m.unreadReplies, m.unreadMoved = map[string]bool{}, moved != nil
		for _, each := range mail {
			m.unreadReplies[each.ReplyTo] = true
		}
	}
	return m.unreadMoved || m.unreadReplies[id]
}
