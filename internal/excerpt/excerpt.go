// Package excerpt shortens a text, between two characters, and marks the cut.
package excerpt

import "strings"

const mark = "…"

// Start returns the first so many bytes of a text.
func Start(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + mark
}

// End returns the last so many bytes of a text.
func End(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return mark + strings.ToValidUTF8(text[len(text)-limit:], "")
}

// Line returns the first so many characters of a text's words, on one line.
func Line(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsSeq(text) {
		if line = append(line, []rune(" "+word)...); len(line) > limit+1 {
			return string(line[1:limit+1]) + mark
		}
	}
	return strings.TrimPrefix(string(line), " ")
}
