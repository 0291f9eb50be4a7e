package state

import (
	"cmp"
	"slices"
	"strings"
)

// The subjects of what a person edits as a whole.
const (
	PromptPrefix        = "prompt/"
	SkillPrefix         = "skill/"
	InstructionsSubject = "instructions"
)

// An Edit is a person's version of a prompt, of their instructions or of a skill.
type Edit struct {
	// Text is "" for a reset. A skill's lists its files.
	Text string `json:"text,omitempty"`
	// Default is what the prompt's default was when the edit was made.
	Default string `json:"default,omitempty"`
	// Order is one more than that of any edit that its author had seen.
	Order int `json:"order"`
	// Replaces holds the ids of the edits that stood, separated by spaces.
	Replaces string `json:"replaces,omitempty"`
}

// RecordKind names the record.
func (Edit) RecordKind() string { return "edit" }

// A Version is an edit, under its record's id.
type Version struct {
	ID string
	Edit
}

// Versions are the edits of one subject that none has replaced. The first is in
// force. Any others were made while machines were apart, and are kept for the
// person to see.
type Versions []Version

// FoldEdits returns the versions of one subject.
func FoldEdits(entries []Entry) (standing Versions) {
	replaced := map[string]bool{}
	for entry, edit := range Each[Edit](entries) {
		standing = append(standing, Version{entry.ID, edit})
		for id := range strings.FieldsSeq(edit.Replaces) {
			replaced[id] = true
		}
	}
	slices.SortStableFunc(standing, func(a, b Version) int { return cmp.Compare(b.Order, a.Order) })
	return slices.DeleteFunc(standing, func(v Version) bool { return replaced[v.ID] })
}

// Text returns the text that is in force, or "".
func (v Versions) Text() string {
	if len(v) == 0 {
		return ""
	}
	return v[0].Text
}

// Rivals returns the texts that lost to the one in force.
func (v Versions) Rivals() (texts []string) {
	for _, version := range v {
		if version.Text != "" && version.Text != v.Text() && !slices.Contains(texts, version.Text) {
			texts = append(texts, version.Text)
		}
	}
	return texts
}

// Seen names the versions, for [Edit.Replaces]. It is never empty.
func (v Versions) Seen() string {
	ids := make([]string, len(v))
	for i, version := range v {
		ids[i] = version.ID
	}
	return cmp.Or(strings.Join(ids, " "), "nothing")
}

// Differ reports whether saving a text, made from a default, would change anything.
func (v Versions) Differ(text, ours string) bool {
	return v.Text() != text || v.Rivals() != nil || text != "" && v[0].Default != ours
}
