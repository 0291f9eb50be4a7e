package fleetfs

import (
	"slices"
	"sync"
)

// A tally gathers the fleet's newest messages of some kind, and says what is too
// old to be among them. It is safe for concurrent use.
type tally struct {
	limit int // 0 for all
	// identity is the same for the copies of one message.
	identity func(Mail) string

	mu     sync.Mutex
	found  []Mail
	cutoff string // the name of the newest message that is over the limit
}

// wants reports whether a name, or any up to it, could change the result.
func (t *tally) wants(name string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return name >= t.cutoff
}

func (t *tally) add(mail []Mail) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.found = append(t.found, mail...); len(mail) > 0 && t.limit > 0 && len(t.found) > t.limit {
		t.keep(t.limit + 1)
	}
}

// keep drops all that is older than the newest so many messages, if there are that many.
func (t *tally) keep(count int) (last string) {
	slices.SortStableFunc(t.found, oldestFirst)
	seen := make(map[string]bool, count)
	for _, mail := range slices.Backward(t.found) {
		seen[t.identity(mail)] = true
		if len(seen) == count {
			t.cutoff = string(mail.File)
			t.found = slices.DeleteFunc(t.found, func(older Mail) bool { return older.File < mail.File })
			return t.identity(mail)
		}
	}
	return ""
}

// gather looks into the mailboxes until the rest are too old. It returns every copy
// that is as new as the last message within the limit, oldest first, and whether
// there are earlier messages.
func (t *tally) gather(leads []lead, retired *retirees, look func(*mailbox)) (found []Mail, more bool) {
	collect(leads, func(l lead) (none struct{}, _ bool) {
		if t.wants(l.newest) {
			look(l.mailbox)
			l.close() // there may be thousands
		}
		return none, false
	})
	look(retired.latest())
	if more = t.cutoff != ""; more {
		over := t.keep(t.limit + 1)
		t.found = slices.DeleteFunc(t.found, func(mail Mail) bool { return t.identity(mail) == over })
		t.keep(t.limit)
	}
	byOwner := map[string][]Mail{}
	for _, mail := range t.found {
		byOwner[mail.Owner] = append(byOwner[mail.Owner], mail)
	}
	for _, mail := range byOwner {
		found = append(found, withoutRepeats(mail)...)
	}
	slices.SortStableFunc(found, oldestFirst)
	return found, more
}
