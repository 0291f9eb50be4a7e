package audit

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// A copyOf is one message, by its subject, for one recipient.
type copyOf struct{ subject, recipient string }

// mailbag is what the diary says of the mail.
type mailbag struct {
	meant    map[string]diary.Note // by subject
	accepted map[string]string     // the id, by subject
	shown    map[copyOf]diary.Note
}

func sortMail(notes []diary.Note) mailbag {
	bag := mailbag{map[string]diary.Note{}, map[string]string{}, map[copyOf]diary.Note{}}
	for _, note := range notes {
		switch note.Event {
		case diary.Sending:
			bag.meant[note.What] = note
		case diary.Sent:
			bag.accepted[note.What] = note.ID
		case diary.Shown:
			bag.shown[copyOf{note.What, note.Who}] = note
		default:
		}
	}
	return bag
}

// owes reports whether a message was accepted, or has reached anyone.
func (bag mailbag) owes(meant diary.Note) bool {
	return bag.accepted[meant.What] != "" || slices.ContainsFunc(meant.To, func(to string) bool { return bag.shown[copyOf{meant.What, to}].ID != "" })
}

// Unread lists the mail that a mailer has yet to handle.
func (e *Evidence) Unread() (left []string) {
	bag := sortMail(e.Diary.Read())
	for subject, meant := range bag.meant {
		if !bag.owes(meant) {
			continue
		}
		for _, to := range meant.To {
			if _, shown := bag.shown[copyOf{subject, to}]; !shown {
				left = append(left, to+" has not been shown "+subject)
			}
		}
	}
	for _, m := range e.Machines {
		unread, _ := filepath.Glob(filepath.Join(m.Fleet, "inbox", "m[0-9]*", "[^.]*.md"))
		handled := map[string]map[string][]byte{}
		for _, path := range unread {
			agent := filepath.Base(filepath.Dir(path))
			if handled[agent] == nil {
				handled[agent] = readHandled(m.Fleet, agent)
			}
			if handled[agent][filepath.Base(path)] == nil { // or it has only come back
				left = append(left, path)
			}
		}
	}
	return left
}

// lostMail wants every message that was accepted, or that anyone saw, to have been
// shown whole to all its recipients, and to be kept once on every machine.
func (e *Evidence) lostMail(notes []diary.Note) (found breaches) {
	bag := sortMail(notes)
	owed := map[string][]diary.Note{} // by recipient
	for subject, meant := range bag.meant {
		id, accepted := bag.accepted[subject]
		if !bag.owes(meant) {
			continue
		}
		for _, to := range meant.To {
			owed[to] = append(owed[to], meant)
			if shown := bag.shown[copyOf{subject, to}]; shown.Text != meant.Text || accepted && shown.ID != id {
				found.add("%s was not shown %s as it was sent (accepted: %v)", to, subject, accepted)
			}
		}
	}
	for _, m := range e.Machines {
		for to, messages := range owed {
			kept := map[[2]string]int{}
			for _, data := range readHandled(m.Fleet, to) {
				head, body, _ := strings.Cut(string(data), "\n---\n")
				first, _, _ := strings.Cut(body, "\n")
				kept[[2]string{parseFields(head)["subject"], first}]++
			}
			for _, meant := range messages {
				if count := kept[[2]string{meant.What, meant.Text}]; count != 1 {
					found.add("%s has %d copies of %s among the handled mail of %s", m.Name, count, meant.What, to)
				}
			}
		}
	}
	return found
}

func repeatedMail(notes []diary.Note) (found breaches) {
	handled, ids := map[copyOf]bool{}, map[string]string{}
	for _, note := range notes {
		switch this := (copyOf{note.What, note.Who}); {
		case note.Event == diary.Handled:
			handled[this] = true
		case note.Event != diary.Shown:
		case handled[this]:
			found.add("%s was shown %s after it had handled it", note.Who, note.What)
		case ids[note.What] != "" && ids[note.What] != note.ID:
			found.add("%s was sent twice, as %s and %s", note.What, ids[note.What], note.ID)
		default:
			ids[note.What] = note.ID
		}
	}
	return found
}
