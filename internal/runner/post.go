package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

// post is an actor's side of the mail: its card, its inbox, and the reports and
// questions that it sends.
type post struct {
	inbox    mailbox
	fresh    []fleetfs.Mail // not yet shown to the agent
	shown    []fleetfs.Mail // in the message that is on its way
	whole    []string       // of those, the ones that need nothing more
	card     protocol.Card
	cardTime time.Time
	posted   map[string]bool // reports and needs, by id
	retryAt  time.Time
	retired  bool
	unwatch  func()
}

// lead returns the agent that gave the task, if it has an inbox.
func (a *actor) lead() string {
	if spawn := a.task.Requests[0]; !spawn.FromPerson && (spawn.Term != "" || a.ledger.Fleet.HasAgent(spawn.By)) {
		return spawn.By
	}
	return ""
}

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

// keepInTouch brings the card up to date, and mails what has not been mailed.
func (a *actor) keepInTouch() {
	if time.Now().Before(a.retryAt) {
		return
	}
	keep := func() error { return errors.Join(a.updateCard(), a.mailReports()) }
	if a.task.Cleaned {
		keep = a.retire
	}
	if err := keep(); err != nil {
		a.warn("cannot write its card or its mail", err)
		a.retryAt = time.Now().Add(fleetfs.DefaultPoll)
	}
}

func (a *actor) updateCard() (err error) {
	const heartbeat = fleetfs.Silence / 3
	fleet, t := a.ledger.Fleet, a.task
	if !a.current || t.Spawn.Role != "" {
		return nil
	}
	if a.agent == nil || !fleet.HasAgent(a.name) {
		request := fleetfs.JoinRequest{
			Name: a.name, Role: string(t.Spawn.Kind) + " task in " + t.Spawn.Repo, Tool: t.Tool,
			Machine: home.Machine(), Force: true,
		}
		if a.agent, err = fleet.Join(request); err != nil {
			return err
		}
		a.card = protocol.Card{}
		a.unwatch = a.hub.Watch(fleet.InboxDir(a.name), a.mailed.Give)
		a.mailed.Give()
	}
	status := cardStatus(t.State)
	if a.card.Status == status && a.card.Tool == t.Tool && (status != protocol.Busy || time.Since(a.cardTime) < heartbeat) {
		return nil
	}
	if status != protocol.Busy {
		a.rested.Give()
	}
	a.cardTime = time.Now()
	firstLine, _, _ := strings.Cut(t.Spawn.Prompt, "\n")
	a.card, err = a.agent.UpdateCard(func(card *protocol.Card) {
		card.Status, card.Tool, card.Task, card.Orchestrator = status, t.Tool, fmt.Sprintf("%.80s", firstLine), false
		card.Wake = protocol.WakeNode
	})
	return err
}

func cardStatus(phase state.Phase) protocol.Status {
	switch phase {
	case state.Running:
		return protocol.Busy
	case state.Idle:
		return protocol.Idle
	case state.Queued, state.Waiting, state.Parked:
		return protocol.Blocked
	default:
		return protocol.Offline
	}
}

// retire takes a task that nothing can wake again out of `fleet who`. Its name is
// free, so a card that is not its own is left alone.
func (a *actor) retire() error {
	fleet := a.ledger.Fleet
	// An instruction that crossed the cleaning is still owed its report, which needs a sender.
	late := slices.ContainsFunc(a.task.Reports, func(r state.Told) bool { return r.Text == taskGone && !a.posted[r.ID] })
	if late && !fleet.HasAgent(a.name) {
		if err := a.updateCard(); err != nil {
			return err
		}
	} else if a.retired {
		return nil
	}
	if card, _ := fleet.Card(a.name); a.current && card.Wake == protocol.WakeNode && card.Machine == home.Machine() {
		agent, err := fleet.Agent(a.name)
		if err = cmp.Or(err, a.mailReports()); err != nil {
			return err
		} else if err := agent.Retire(); err != nil {
			return err
		}
	}
	a.unwatch()
	a.retired, a.agent, a.unwatch = true, nil, func() {}
	return nil
}

// mailReports tells the agents that gave instructions how they ended. Each
// mail has a retry key, so one that a crash held up is sent, and none twice.
func (a *actor) mailReports() (err error) {
	for _, report := range a.task.Reports {
		if a.posted[report.ID] {
			continue
		}
		var to []string
		for _, id := range report.For {
			if asked := a.task.Request(id); asked != nil && !asked.FromPerson && asked.Term == "" && a.task.Spawn.Role == "" {
				to = append(to, asked.By)
			}
		}
		values := prompts.Values{"text": report.Text, "facts": view.ReportFacts(ops.ReportOf(a.task, report))}
		subject := view.ReportHeadline(ops.ReportOf(a.task, report))
		err = errors.Join(err, a.mail(report.ID, to, protocol.Note, subject, a.render("report.mail", values)))
	}
	for _, need := range a.task.Needs {
		if isQuestion(need) && need.Of != "" && a.task.Spawn.Term == "" && !a.posted[need.ID] {
			values := prompts.Values{
				"id": need.ID, "text": need.Text,
				"options":        cmp.Or(strings.Join(need.Options, " | "), "none given"),
				"recommendation": cmp.Or(need.Recommendation, "none"),
			}
			err = errors.Join(err, a.mail(need.ID, []string{need.Of}, protocol.Question, a.name+" has a question", a.render("need.mail", values)))
		}
	}
	return err
}

func (a *actor) mail(key string, to []string, kind protocol.Type, subject, body string) error {
	fleet := a.ledger.Fleet
	to = slices.DeleteFunc(to, func(name string) bool { return !fleet.HasAgent(name) })
	if len(to) > 0 {
		sender, err := fleet.Agent(a.name)
		if err != nil {
			return err
		}
		if _, err := sender.Send(fleetfs.Draft{To: to, Type: kind, Subject: subject, Body: body, Key: key, Sign: ops.MailSigner(fleet)}); err != nil && !errors.Is(err, fleetfs.ErrKeyReused) {
			return err
		}
	}
	a.posted[key] = true
	return nil
}
