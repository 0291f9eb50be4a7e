package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/revise"
)

// AgentDrafts writes one line for each.
func AgentDrafts(w io.Writer, drafts []draft.Draft) {
	table(w, drafts, "no drafts: begin one with `fleet author`", []string{"DRAFT", "STATE", "AGE", "COST", "TITLE"}, func(d draft.Draft) []string {
		return []string{d.ID, either(d.Closed, "closed", "open"), Age(d.Changed), ChatCost(d), d.Title}
	})
}

// AgentDraft names a draft.
func AgentDraft(w io.Writer, d draft.Draft) {
	Printf(w, "Draft %s\n", withDetail(d.ID, Line(d.Title)))
}

// ChatCost says what a draft's chat has cost.
func ChatCost(d draft.Draft) string {
	if d.Unpriced {
		return "at least " + definition.Dollars(d.Nanos)
	}
	return definition.Dollars(d.Nanos)
}

// DraftChange shows how a draft differs from what it was, or its two sides if they collide.
func DraftChange(w io.Writer, before definition.Definition, d draft.Draft) {
	if d.Rival != nil {
		Printf(w, "%s%s\n", Block(revise.Diff("chat", "mine", d.Definition.JSON(), d.Rival.JSON())), draft.ErrCollision)
	} else {
		write(w, Block(revise.Diff("before", "after", before.JSON(), d.Definition.JSON())))
	}
}

// Library writes one line for each entry.
func Library(w io.Writer, entries []ops.LibraryEntry) {
	table(w, entries, "", []string{"LABEL", "DESCRIPTION"}, func(entry ops.LibraryEntry) []string {
		return []string{entry.Label, draft.TitleOf(entry.Definition.Description)}
	})
}

// Authored writes what was done with a draft. A review ends with its digest.
func Authored(w io.Writer, done ops.Authored) {
	AgentDraft(w, done.Draft)
	if done.Published != "" {
		Printf(w, "Published as %s\n", Line(done.Published))
	}
	if done.Saved != nil {
		StandingAgent(w, *done.Saved)
	}
	if done.Review == nil {
		return
	}
	d := done.Definition
	Printf(w, "\n%s\n\n", Block(d.JSON()))
	if done.Replaces != "" {
		Printf(w, "It replaces the saved agent, for new runs:\n%s\n", Block(revise.Diff("saved", "draft", done.Replaces, d.JSON())))
	}
	Printf(w, "It runs on %s, with the inbox %s and %s:\n  when you or an orchestrator message it, and on mail from your machines\n",
		Line(done.Machine), definition.Inbox(d.Name), Line(cmp.Or(d.Model, "the default model")))
	for _, trigger := range d.Triggers {
		Printf(w, "  %s\n", Line(Trigger(trigger)))
	}
	write(w, "It can:\n")
	for _, line := range Reach(d) {
		Printf(w, "  %s\n", Line(line))
	}
	Printf(w, "Prerequisites:%s\n", either(len(done.Prerequisites) == 0, " none", ""))
	for _, p := range done.Prerequisites {
		if p.Met {
			Printf(w, "  met: %s\n", Line(p.What))
		} else {
			Printf(w, "  missing: %s; run %s\n", Line(p.What), Line(p.Next))
		}
	}
	Printf(w, "Review digest: %s\n", done.Digest)
}

// Trigger says when a trigger starts a run.
func Trigger(t definition.Trigger) string {
	anyOf := func(list []string) string { return cmp.Or(strings.Join(list, ", "), "any") }
	switch t.Type {
	case definition.Cron:
		return fmt.Sprintf("at %s, in %s", t.Schedule, cmp.Or(t.Timezone, "your time zone"))
	case definition.Webhook:
		return fmt.Sprintf("on a webhook from %s, signed with %s (events: %s; repositories: %s)",
			t.Source, t.Secrets()[0], anyOf(t.Events), anyOf(t.Repositories))
	}
	return fmt.Sprintf("when anyone mentions the bot on %s, in %s; it answers there", t.Source, anyOf(t.Channels))
}

// Reach lists what a Definition lets its agent do.
func Reach(d definition.Definition) (lines []string) {
	secrets := ""
	if len(d.Credentials) > 0 {
		secrets = "; secrets: " + strings.Join(d.Credentials, ", ")
	}
	for _, tool := range d.Tools {
		lines = append(lines, map[definition.Tool]string{
			definition.MemoryRecall: "read its own private memory",
			definition.MemoryStore:  "add to its own private memory",
			definition.MemoryForget: "remove from its own private memory",
			definition.ReadFiles:    "read what a confined agent can on its machine, this fleet's folder too",
			definition.Shell:        "run confined commands that reach the network, without asking" + secrets,
			definition.Web:          "search and fetch the web",
			definition.AskPerson:    "ask you questions",
			definition.ApprovedRun:  "run commands with your full rights, each only once you approve it" + secrets,
		}[tool])
	}
	if len(d.Repositories) > 0 {
		lines = append(lines, "use those tools to read, but not change, "+strings.Join(d.Repositories, ", "))
	}
	spend := "spend " + definition.Dollars(d.Budget.Daily.Int()) + " a day"
	if d.Budget.Monthly != "" {
		spend += ", and " + definition.Dollars(d.Budget.Monthly.Int()) + " a month"
	}
	return append(lines, spend)
}
