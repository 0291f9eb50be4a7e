package fleetfs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// A History is one look at all of a fleet's mail: unread, handled and packed.
// It remembers what it has read, so take a new one to see later mail. It is
// not safe for concurrent use.
type History struct {
	fleet    *Fleet
	boxes    map[string]*mailbox
	retirees *retirees
	survey   *survey // nil until something is asked of the whole fleet
}

// History starts a look at the fleet's mail. Close it afterwards.
func (f *Fleet) History() *History {
	return &History{fleet: f, boxes: map[string]*mailbox{}, retirees: f.retirees()}
}

// Close releases the files that the look has opened.
func (h *History) Close() {
	for _, box := range h.boxes {
		box.close()
	}
	h.retirees.close()
	if h.survey != nil {
		h.survey.catalog.close()
	}
}

func (h *History) mailbox(owner string) *mailbox {
	if h.boxes[owner] == nil {
		h.boxes[owner] = h.fleet.mailbox(owner)
		h.boxes[owner].retirees = h.retirees
	}
	return h.boxes[owner]
}

// mailboxes includes those of agents whose cards are gone or yet to arrive.
func (h *History) mailboxes() (boxes []*mailbox) {
	for _, p := range h.surveyed().places {
		boxes = append(boxes, h.mailbox(p.owner))
	}
	return boxes
}

// lacking returns the agents whose mailboxes do not hold a file.
func (h *History) lacking(agents []string, name protocol.MessageName) []string {
	return slices.DeleteFunc(slices.Clone(agents), func(agent string) bool {
		box := h.mailbox(agent)
		return box.inbox.holds(name) || len(box.handledAs(name)) > 0
	})
}

// Find returns the mail that a reference names, which all has one id. A
// reference is an id, a unique prefix of one, FROM--ID or a file's name.
//
// It looks in the reader's own mailbox first. Elsewhere, or with no reader, it
// returns every recipient's copy.
func (h *History) Find(reader, ref string) ([]Mail, error) {
	if reader != "" {
		if found, err := findRef(h.mailbox(reader).find, ref, ""); !errors.Is(err, ErrNotFound) {
			return found, err
		}
	}
	return findRef(h.everywhere, ref, h.fleet.Topic())
}

// A reference holds the parts of a file's name that a user gave.
type reference struct{ stamp, from, id string }

func parseRef(text string) reference {
	text = strings.TrimSpace(text)
	name := protocol.MessageName(text[strings.LastIndexAny(text, `/\`)+1:])
	stamp, from, id := name.Parts()
	if name.Created() == "" && stamp != "" {
		stamp, from = "", strings.TrimSuffix(stamp+"--"+from, "--")
	}
	return reference{stamp, from, id}
}

// names reports whether the reference spells out a file's whole id.
func (r reference) names(name protocol.MessageName) bool {
	return strings.Contains(string(name), r.id) && name.ID() == r.id && r.allows(name)
}

func (r reference) allows(name protocol.MessageName) bool {
	stamp, from, _ := name.Parts()
	return cmp.Or(r.stamp, stamp) == stamp && (cmp.Or(r.from, from) == from || r.from == stamp)
}

func findRef(find func(query) []Mail, text, where string) ([]Mail, error) {
	const enoughToShowAmbiguity = 32
	ref := parseRef(text)
	if ref.id == "" {
		return nil, errors.New("the message id is empty")
	}
	whole := byID(ref.id)
	whole.enough = func(found []Mail, _ *pack) bool {
		return slices.ContainsFunc(found, func(mail Mail) bool { return ref.allows(mail.File) })
	}
	for _, q := range []query{whole, {key: keyID, value: ref.id, prefix: true, newest: enoughToShowAmbiguity}} {
		found := slices.DeleteFunc(find(q), func(mail Mail) bool { return !ref.allows(mail.File) })
		if other := slices.IndexFunc(found, func(mail Mail) bool { return mail.ID != found[0].ID }); other >= 0 {
			return nil, fmt.Errorf("%.60q starts more than one id, such as %s and %s: give more of it", text, found[0].ID, found[other].ID)
		}
		if len(found) > 0 {
			return found, nil
		}
	}
	return nil, notFound("no message %.60q in %s: `fleet inbox --brief` lists the unread ids", text, where)
}
