package fleetfs

import (
	"slices"
	"strings"
)

// Thread returns the whole conversation that a message is part of, in both
// directions. Replies follow what they answer, whatever the clocks said.
func (h *History) Thread(reader, ref string) ([]Mail, error) {
	found, err := h.Find(reader, ref)
	if err != nil {
		return nil, err
	}
	top := found[0].ID
	for climbed := map[string]bool{top: true}; len(found) > 0; {
		parent := found[0].ReplyTo
		if parent == "" || climbed[parent] {
			break
		}
		top, climbed[parent] = parent, true
		found = h.everywhere(byID(parent))
	}

	var thread []Mail
	visited := map[string]bool{top: true}
	ready := h.everywhere(byID(top))
	descend := func(id string) {
		ready = append(ready, slices.DeleteFunc(h.everywhere(repliesTo(id)), func(mail Mail) bool { return mail.ID == top })...)
		slices.SortFunc(ready, oldestFirst)
	}
	if len(ready) == 0 {
		descend(top) // the first message has not arrived, but its replies have
	}
	for len(ready) > 0 {
		next := ready[0]
		thread, ready = append(thread, next), ready[1:]
		if !visited[next.ID] || len(thread) == 1 && next.ID == top {
			visited[next.ID] = true
			descend(next.ID)
		}
	}
	return MergeCopies(thread), nil
}

// MergeCopies joins the copies of each message into one, whose To lists every
// recipient and which is handled when they all are.
func MergeCopies(mail []Mail) []Mail {
	var merged []Mail
	position := map[string]int{}
	for _, next := range mail {
		i, known := position[next.originalName()]
		if !known || !merged[i].sameAs(next) {
			position[next.originalName()] = len(merged)
			merged = append(merged, next)
			continue
		}
		if !slices.Contains(strings.Split(merged[i].To, ", "), next.Owner) {
			merged[i].To += ", " + next.Owner
		}
		merged[i].Handled = merged[i].Handled && next.Handled
	}
	return merged
}
