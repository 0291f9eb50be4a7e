package view

import (
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/skills"
)

// Prompts lists the prompts.
func Prompts(w io.Writer, rows []ops.PromptRow) {
	table(w, rows, "", []string{"ID", "FROM", "WHEN IT IS SENT"}, func(row ops.PromptRow) []string {
		from := row.From
		if mark := PromptMark(row); mark != "" {
			from += " [" + mark + "]"
		}
		return []string{row.ID, from, row.When}
	})
}

// PromptMark says what about a prompt's edits needs the person, or "".
func PromptMark(row ops.PromptRow) string {
	switch {
	case row.Retired:
		return "retired"
	case row.Outdated:
		return "default changed"
	case row.Contested:
		return "edited twice"
	}
	return ""
}

// PromptText writes only the text, so that it can be saved to a file.
func PromptText(w io.Writer, p ops.Prompt) { paragraph(w, p.Text) }

// Prompt writes the text, after all that is known of it.
func Prompt(w io.Writer, p ops.Prompt) {
	Printf(w, "%s, from the %s. %s\n", Line(p.ID), p.From, p.When)
	if len(p.Placeholders) > 0 {
		Printf(w, "placeholders: %s\n", strings.Join(p.Placeholders, ", "))
	}
	for _, rule := range p.Rules {
		Printf(w, "rule, upheld by %s: %s\n", either(rule.Enforced, "code too", "these words alone"), rule.Words)
	}
	Warnings(w, p.Warnings)
	Printf(w, "\n")
	paragraph(w, p.Text)
	if PromptMark(p.PromptRow) != "" {
		Printf(w, "\n[%s]\n", PromptMark(p.PromptRow))
		PromptDiffs(w, []ops.Prompt{p})
	}
}

// PromptDiffs writes how each edit differs from the default.
func PromptDiffs(w io.Writer, all []ops.Prompt) {
	for _, p := range all {
		for _, edit := range p.Edits {
			Printf(w, "%s, edited for %s:\n", Line(p.ID), audience(edit.Scope))
			PromptEdit(w, edit)
		}
	}
}

// PromptEdit writes one edit's difference, the default's if it has changed, and any rivals.
func PromptEdit(w io.Writer, edit ops.PromptEdit) {
	write(w, Block(edit.Diff))
	if edit.Update != nil {
		write(w, "The default has changed since:\n", Block(edit.Update.Diff))
	}
	rivals(w, edit.Rivals)
}

func rivals(w io.Writer, texts []string) {
	for _, text := range texts {
		Printf(w, "Saved at the same time, and not in force:\n")
		Quote(w, text)
	}
}

func audience(scope string) string {
	if scope == ops.FromFleet {
		return "this fleet"
	}
	return "all your fleets"
}

// Warnings writes a line for each.
func Warnings(w io.Writer, warnings []prompts.Warning) {
	for _, warning := range warnings {
		Printf(w, "warning: %s\n", Line(warning.Text))
	}
}

// Edited says what saving did, or would do.
func Edited(w io.Writer, e ops.Edited) {
	switch {
	case !e.Changed:
		Printf(w, "%s: nothing changed\n", Line(e.ID))
	case e.DryRun:
		Printf(w, "%s%s: not saved, as this is a dry run\n", Block(e.Diff), Line(e.ID))
	default:
		Printf(w, "%s: %s for %s; a conversation that has begun keeps what it has\n",
			Line(e.ID), either(e.Reset, "reset", "saved"), audience(e.Scope))
	}
}

// Instructions writes them in the order in which agents get them.
func Instructions(w io.Writer, all []ops.Instructions) {
	for i, each := range all {
		if len(all) > 1 {
			Printf(w, "%s==> for %s <==\n", strings.Repeat("\n", i), audience(each.Scope))
		}
		paragraph(w, each.Text)
		rivals(w, each.Rivals)
	}
}

// Skills lists skills.
func Skills(w io.Writer, all []skills.Skill) {
	table(w, all, "", []string{"NAME", "FROM", "DESCRIPTION"}, func(skill skills.Skill) []string {
		return []string{skill.Name, skill.From, skill.Description}
	})
}

// SkillChanged returns a view that says what was done with a skill.
func SkillChanged(done string) func(io.Writer, skills.Skill) {
	return func(w io.Writer, skill skills.Skill) {
		Printf(w, "%s the skill %s for %s\n", done, Line(skill.Name), audience(skill.From))
	}
}
