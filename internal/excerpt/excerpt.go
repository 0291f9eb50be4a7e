// Package excerpt shortens a text to a number of bytes, between two characters,
// and marks the cut.
package excerpt

import "strings"

const mark = "…"

// Start returns the start of a text.
func Start(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + mark
}

// End returns the end of a text.
func End(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return mark + strings.ToValidUTF8(text[len(text)-limit:], "")
}
