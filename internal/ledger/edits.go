package ledger

import (
	"cmp"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// Versions returns the edits that stand for one subject.
func (l *Ledger) Versions(subject string) state.Versions { return state.FoldEdits(l.About(subject)) }

// Edited returns the edits that stand for each subject under a prefix, by the
// rest of its name. It leaves out a subject of which nothing is left.
func (l *Ledger) Edited(prefix string) map[string]state.Versions {
	edited := map[string]state.Versions{}
	for _, subject := range l.Subjects(prefix) {
		if versions := l.Versions(subject); versions.Text() != "" || versions.Rivals() != nil {
			edited[strings.TrimPrefix(subject, prefix)] = versions
		}
	}
	return edited
}

// A Revision is a person's new text for a subject. An empty one is a reset.
type Revision struct {
	Subject, Text, Default string
	// Seen, if set, is [state.Versions.Seen] from when the person began. An edit
	// that has arrived since then is kept as a rival.
	Seen string
	Key  string
}

// Revise signs a revision, unless it changes nothing.
func (l *Ledger) Revise(r Revision) (changed bool, err error) {
	err = l.Exclusively(func() error {
		versions := l.Versions(r.Subject)
		if !versions.Differ(r.Text, r.Default) {
			return nil
		}
		edit := state.Edit{Text: r.Text, Default: r.Default, Order: 1, Replaces: cmp.Or(r.Seen, versions.Seen())}
		if len(versions) > 0 {
			edit.Order += versions[0].Order
		}
		_, err := l.Write(Draft{Subject: r.Subject, By: state.Person, Payload: edit, ID: KeyID(state.Person, keyFor(r.Subject, r.Key))})
		changed = err == nil
		return err
	})
	return changed, err
}

func keyFor(subject, key string) string {
	if key == "" {
		return ""
	}
	return subject + " " + key
}
