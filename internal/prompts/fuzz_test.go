package prompts

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzPlaceholdersAgreeWithAPattern(f *testing.F) {
	f.Add("{{{name}}} {{other}} }} {{name", "{{name}}")
	pattern := regexp.MustCompile(`\{\{name\}\}`)
	f.Fuzz(func(t *testing.T, text, value string) {
		rendered := Set{Edits: map[string]string{"id": text}}.Render("id", Values{"name": value})
		require.Equal(t, strings.TrimSpace(pattern.ReplaceAllLiteralString(text, value)), rendered)
	})
}
