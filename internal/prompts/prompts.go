// Package prompts holds the texts with which fleet briefs and wakes a model and
// describes its tools, and a person's edits to them. What a tool or a command
// answers, errors included, is not here: package view words it, as for a person.
//
// Each prompt is the file text/ID.md, in which {{name}} is the only syntax, under a header:
//
//	---
//	when: one sentence on when it is sent
//	also: placeholders that are filled in, though the text does not use them
//	enforced: words of the text that state a rule which code enforces too
//	asked: words of the text that state a rule which only they uphold
//	---
package prompts

import (
	"embed"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
	"github.com/fleetfs/fleet/skill"
)

//go:embed text
var files embed.FS

// ToolPrefix starts the id of a tool's description, which ends in its name.
const ToolPrefix = "tool."

// A Prompt is one text, as we wrote it.
type Prompt struct {
	ID   string `json:"id"`
	When string `json:"when"`
	// Placeholders lists all that are filled in.
	Placeholders []string `json:"placeholders"`
	Rules        []Rule   `json:"rules"`
	Default      string   `json:"-"`
}

// A Rule is a part of a prompt that is there for safety.
type Rule struct {
	Words string `json:"words"`
	// Enforced means that code upholds the rule, whatever the prompt says.
	Enforced bool `json:"enforced"`
}

// IDs lists the prompts.
func IDs() (ids []string) {
	entries, _ := files.ReadDir("text") // it is compiled in
	for _, entry := range entries {
		ids = append(ids, strings.TrimSuffix(entry.Name(), ".md"))
	}
	slices.Sort(ids)
	return ids
}

// Find returns the prompt that has an id.
func Find(id string) (Prompt, bool) {
	header, text := read(id)
	p := Prompt{ID: id, Default: text, Placeholders: placeholders(text), Rules: []Rule{}}
	for line := range strings.Lines(header) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch key {
		case "when":
			p.When = value
		case "also":
			p.Placeholders = append(p.Placeholders, strings.Fields(value)...)
		case "enforced", "asked":
			p.Rules = append(p.Rules, Rule{value, key == "enforced"})
		}
	}
	return p, text != ""
}

// All returns every prompt.
func All() (all []Prompt) {
	for _, id := range IDs() {
		p, _ := Find(id)
		all = append(all, p)
	}
	return all
}

func read(id string) (header, text string) {
	data, _ := files.ReadFile("text/" + id + ".md")
	text = strings.ReplaceAll(string(data), "\r\n", "\n") // as git may check it out
	if rest, ok := strings.CutPrefix(text, "---\n"); ok {
		header, text, _ = strings.Cut(rest, "\n---\n")
	}
	if text = strings.TrimSpace(text); text == "" { // a public package holds it
		data, _ = skill.Files.ReadFile(skillFiles[id])
		text = strings.TrimSpace(fleetfs.Letter(id) + protocol.Text(data))
	}
	return header, text
}

var skillFiles = map[string]string{"skill.main": "SKILL.md", "skill.orchestrating": "references/orchestrating.md"}
