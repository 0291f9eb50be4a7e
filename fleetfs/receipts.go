package fleetfs

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// Progress is how far one copy of a message is known to have got.
type Progress string

// The steps of a message, in order.
const (
	Written  Progress = "sent"     // it is in this machine's copy of the inbox
	Shown    Progress = "seen"     // its recipient has been shown it
	Handled  Progress = "handled"  // its recipient has marked it done
	Answered Progress = "answered" // its recipient has replied, or handed it on
)

// An Outgoing is a message with the progress of each of its copies.
type Outgoing struct {
	Message protocol.Message
	Copies  []Copy
}

// A Copy is one recipient's part in an Outgoing.
type Copy struct {
	To       string
	File     protocol.MessageName
	Progress Progress
}

// SentBy returns an agent's last messages, oldest first, and whether there are
// earlier ones. A limit of 0 returns them all.
func (h *History) SentBy(sender string, limit int) (sent []Outgoing, more bool) {
	last := &tally{limit: limit, identity: sameSend}
	q := query{key: keyFrom, value: sender}
	found, more := last.gather(h.leadsFor(q), h.retirees, func(box *mailbox) {
		q := q
		if limit > 0 {
			q.newest, q.wanted = limit+1, last.wants
		}
		last.add(box.findLoose(q))
		for _, p := range box.listPacks() {
			if last.wants(p.last + afterAll) {
				last.add(box.findInPack(p, q))
			}
		}
	})
	// A copy that was handed on has a later name than the others.
	for _, group := range groupByID(found) {
		if first := group[0]; more && first.Via != "" {
			found = append(found, slices.DeleteFunc(h.everywhere(byID(first.ID)), func(mail Mail) bool {
				return mail.From != sender || mail.Subject != first.Subject || mail.File >= first.File
			})...)
		}
	}
	slices.SortStableFunc(found, oldestFirst)
	return h.track(groupByID(found)), more
}

// sameSend is the same for the copies of a message. Short ids from other programs can collide.
func sameSend(mail Mail) string { return mail.ID + " " + mail.Subject }

// Awaited returns an agent's tasks and questions that a recipient has yet to
// answer, with only those recipients' copies.
func (h *History) Awaited(sender string) []Outgoing {
	return h.track(groupByID(slices.DeleteFunc(h.everywhere(openFrom(sender)), h.answered)))
}

// Owed returns the tasks and questions that an agent has yet to answer, even
// if it has marked them done. An asker who has left the fleet can get no
// answer, so there marking it done is enough.
func (h *History) Owed(agent string) []Mail {
	return slices.DeleteFunc(h.mailbox(agent).find(openFrom("")), func(mail Mail) bool {
		return mail.Handled && !h.fleet.HasAgent(mail.From) || h.answered(mail)
	})
}

// Replies returns the mail to an agent that replies to one of its messages.
func (h *History) Replies(agent, id string) []Mail { return h.mailbox(agent).find(repliesTo(id)) }

func (h *History) answered(mail Mail) bool {
	settles := func(reply Mail) bool { return reply.From == mail.Owner && reply.Type == protocol.Reply }
	q := repliesTo(mail.ID)
	q.enough = func(found []Mail, next *pack) bool {
		// Only for a task or a question is a reply from a clock that is over a
		// day slow worth a look through the whole history.
		return slices.ContainsFunc(found, settles) ||
			!mail.Type.WantsReply() && next.last < protocol.At(mail.Created.Time().AddDate(0, 0, -1)).Stamp()
	}
	handoffs := 0
	for _, reply := range h.mailbox(mail.From).find(q) {
		if settles(reply) {
			return true
		} else if reply.From == mail.Owner && reply.Type == protocol.Handoff {
			handoffs++
		}
	}
	if handoffs == 0 {
		return false
	}
	// A task can be handed back. Each handoff settles one copy, oldest first.
	copies := slices.DeleteFunc(h.mailbox(mail.Owner).find(byID(mail.ID)), func(other Mail) bool { return other.From != mail.From })
	return slices.IndexFunc(copies, mail.sameAs) < handoffs
}

func groupByID(mail []Mail) (groups [][]Mail) {
	position := map[string]int{}
	for _, next := range mail {
		key := sameSend(next)
		i, known := position[key]
		if !known {
			i, position[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], next)
	}
	return groups
}

func (h *History) track(groups [][]Mail) []Outgoing {
	seen := map[string]map[sighting]bool{}
	sent := make([]Outgoing, len(groups))
	for i, group := range groups {
		sent[i].Message = group[0].Message
		for _, mail := range group {
			if seen[mail.Owner] == nil {
				seen[mail.Owner] = h.fleet.sightings(mail.Owner)
			}
			progress := Written
			switch {
			case h.answered(mail):
				progress = Answered
			case mail.Handled:
				progress = Handled
			case seen[mail.Owner][sightingOf(mail)]:
				progress = Shown
			}
			sent[i].Copies = append(sent[i].Copies, Copy{mail.Owner, mail.File, progress})
		}
	}
	return sent
}

// Track returns how far each copy of a message has got. The message may be one
// that MergeCopies has joined.
func (h *History) Track(mail Mail) []Copy {
	var copies []Mail
	q := byID(mail.ID)
	q.enough = func(_ []Mail, next *pack) bool { return next.last+afterAll < mail.originalName() }
	for _, owner := range slices.Compact(slices.Sorted(slices.Values(append(strings.Split(mail.To, ", "), mail.Owner)))) {
		if protocol.ValidName(owner) {
			copies = append(copies, h.mailbox(owner).find(q)...)
		}
	}
	if copies = slices.DeleteFunc(copies, func(other Mail) bool { return !mail.sameAs(other) }); len(copies) == 0 {
		return nil
	}
	return h.track([][]Mail{copies})[0].Copies
}
