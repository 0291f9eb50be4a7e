// Package prompts holds every text that a node sends to a model. Each is the
// file text/ID.md, in which {{name}} is the only syntax.
package prompts

import (
	"embed"
	"strings"
)

//go:embed text
var files embed.FS

// Values fill a prompt's placeholders.
type Values map[string]string

// IDs lists the prompts.
func IDs() (ids []string) {
	entries, _ := files.ReadDir("text") // it is compiled in
	for _, entry := range entries {
		ids = append(ids, strings.TrimSuffix(entry.Name(), ".md"))
	}
	return ids
}

// Text returns a prompt as it is written, or "" for an unknown id.
func Text(id string) string {
	data, _ := files.ReadFile("text/" + id + ".md")
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
}

// Render fills in a prompt. A value is never searched for placeholders, and a
// placeholder with no value stays as it is.
func Render(id string, values Values) string {
	pairs := make([]string, 0, 2*len(values))
	for name, value := range values {
		pairs = append(pairs, "{{"+name+"}}", value)
	}
	return strings.TrimSpace(strings.NewReplacer(pairs...).Replace(Text(id)))
}
