package hook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/internal/wake"
	"github.com/fleetfs/fleet/protocol"
)

// Both tools move a long injection into a file, where the model may never look.
// These limits keep one under 5,000 bytes.
const (
	mostListed  = 5
	longestLine = 120
	longestBody = 600
)

// render loads the prompts only now: most events have nothing to say.
func (v *visit) render(id string, values prompts.Values) string {
	if v.prompts == nil {
		v.prompts = new(prompts.For(v.Agent.Fleet()))
	}
	all := prompts.Values{"name": v.Tie.Name, "fleet": view.Line(v.Agent.Fleet().Topic()), "flags": ""}
	if v.several {
		all["flags"] = wake.Flags(v.Agent)
	}
	maps.Copy(all, values)
	return v.prompts.Render(id, all)
}

func (v *visit) tell(id string, values prompts.Values) {
	view.Printf(v.toModel, "%s\n", v.render(id, values))
}

// tellList gives the last few lines of a list, or nothing if it is empty.
func (v *visit) tellList(id string, lines []string) {
	if older := len(lines) - mostListed; older > 0 {
		lines = append(lines[older:], fmt.Sprintf("(+%d)", older))
	}
	if len(lines) > 0 {
		v.tell(id, prompts.Values{"list": strings.Join(lines, "\n")})
	}
}

// deliver shows the most urgent mail first.
func (v *visit) deliver(news []fleetfs.Mail) {
	rank := func(mail fleetfs.Mail) int { return -slices.Index(protocol.Priorities(), mail.Priority) }
	slices.SortStableFunc(news, func(a, b fleetfs.Mail) int { return cmp.Compare(rank(a), rank(b)) })
	var lines []string
	for _, mail := range news[:min(len(news), mostListed)] {
		lines = append(lines, headline(mail.Message, "from "+mail.From))
		quoted := view.Quoted(excerpt.Start(mail.Body, longestBody))
		if body := excerpt.Start(quoted, longestBody); body != "" { // marks and escapes take room too
			lines = append(lines, strings.TrimSuffix(body, "\n"))
		}
		if len(quoted) > longestBody || len(mail.Attachments) > 0 {
			lines = append(lines, v.render("hook.mail.cut", prompts.Values{"id": view.Line(mail.ID)}))
		}
	}
	if more := len(news) - mostListed; more > 0 {
		lines = append(lines, v.render("hook.mail.more", prompts.Values{"count": strconv.Itoa(more)}))
	}
	v.tell("hook.mail", prompts.Values{"letters": strings.Join(lines, "\n")})
}

// remind speaks of mail that was announced to a turn which never finished.
func (v *visit) remind(announced []protocol.MessageName) {
	if slices.ContainsFunc(v.Agent.Fleet().Unread(v.Tie.Name), func(name protocol.MessageName) bool { return slices.Contains(announced, name) }) {
		v.tell("hook.mail.earlier", nil)
	}
}

// introduce tells a conversation that has lost its memory who it is.
func (v *visit) introduce() {
	fleet, name := v.Agent.Fleet(), v.Tie.Name
	cards, _ := fleet.Cards()
	status := string(v.Card.Status)
	if v.Card.Task != "" {
		status += " (" + v.Card.Task + ")"
	}
	v.tell("hook.start", prompts.Values{
		"role": line(cmp.Or(v.Card.Role, "-")), "status": line(status),
		"orchestrator": cmp.Or(fleet.Orchestrator(cards), "-"), "unread": strconv.Itoa(len(fleet.Unread(name))),
	})
	v.tell("hook.greeting", nil)

	history := fleet.History()
	defer history.Close()
	var owed, awaited []string
	for _, mail := range history.Owed(name) {
		owed = append(owed, headline(mail.Message, "from "+mail.From))
	}
	for _, sent := range history.Awaited(name) {
		awaited = append(awaited, headline(sent.Message, "to "+line(sent.Copies[0].To)))
	}
	v.tellList("hook.start.owed", owed)
	v.tellList("hook.start.awaited", awaited)
	v.tellList("hook.start.claims", v.ownClaims())
}

func headline(m protocol.Message, party string) string {
	kind := string(m.Type)
	if m.Priority == protocol.Urgent {
		kind = string(m.Priority) + " " + kind
	}
	return fmt.Sprintf("%s  %s  %s: %s", line(m.ID), line(kind), party, line(m.Subject))
}

func line(text string) string { return excerpt.Start(view.Line(text), longestLine) }

// disarm keeps a sender from closing the tag in which Claude Code wraps a
// hook's text, and so from seeming to speak outside it.
func disarm(text string) string {
	return strings.NewReplacer("<system-reminder", "&lt;system-reminder", "</system-reminder", "&lt;/system-reminder").Replace(text)
}
