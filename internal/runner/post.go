package runner

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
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
