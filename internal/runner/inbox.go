package runner

import (
	"errors"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *actor) readMail() {
	if a.agent == nil || !a.current || a.task.Inspects() { // an author must not plead with its reviewer
		return
	}
	unread := a.ledger.Fleet.Unread(a.name)
	a.fresh, a.inbox = nil, mailbox{unread: len(unread)}
	if len(unread) == 0 {
		return
	}
	seen := a.ledger.Fleet.Seen(a.name)
	a.fresh, _ = a.agent.Inbox(fleetfs.Filter{Skip: func(name protocol.MessageName) bool { return seen[name] }})
	for _, mail := range a.fresh {
		if mail.Priority == protocol.Low {
			a.inbox.quiet = true
			a.inbox.unread--
		} else {
			a.inbox.senders = append(a.inbox.senders, mail.From)
		}
	}
	a.inbox.fromTasks = len(a.inbox.senders) > 0 && !slices.ContainsFunc(a.inbox.senders, func(name string) bool {
		return a.ledger.Count(state.TaskSubject(name)) == 0
	})
}

// withMail fills a wake-up with the mail that caused it.
func (a *actor) withMail(parts []part) []part {
	const mostLetters, longestBody = 10, 4000
	i := slices.IndexFunc(parts, func(p part) bool { return p.prompt == "mail.wake" })
	if i < 0 {
		return parts
	}
	letters := ops.LettersFor(a.ledger.Fleet, a.fresh[:min(len(a.fresh), mostLetters)])
	a.shown, a.whole = a.fresh, nil
	more := len(letters) < len(a.fresh)
	for i := range letters {
		if letter := &letters[i]; len(letter.Body) > longestBody {
			letter.Body, more = clip(letter.Body, longestBody), true
		} else if !letter.Type.WantsReply() {
			a.whole = append(a.whole, letter.From+"--"+letter.ID)
		}
	}
	var text strings.Builder
	view.Letters(&text, letters)
	parts[i].values = prompts.Values{"letters": strings.TrimSpace(text.String())}
	if more {
		return append(parts, part{prompt: "mail.more"})
	}
	return parts
}

func (a *actor) noteMailShown() {
	err := a.agent.MarkSeen(a.shown)
	if len(a.whole) > 0 {
		_, doneErr := a.agent.Done(a.whole...)
		err = errors.Join(err, doneErr)
	}
	a.warn("cannot note its mail as seen", err)
	a.shown, a.whole = nil, nil
	a.readMail()
	if err != nil { // or the same mail would wake it without end
		a.inbox = mailbox{}
	}
}
