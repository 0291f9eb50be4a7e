package view_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/view"
)

func FuzzEscaping(f *testing.F) {
	for _, seed := range []string{"plain 日本語 👩\u200d💻", "a\nb\r\x1b[2J\x7f", "\u009b31m\u202eevil\u2028\u2066", "caf\xe9\n\n", "\ttab"} {
		f.Add(seed)
	}
	acts := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp) || r == '\u202e' || r == '\u2066'
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := view.Line(text)
		if strings.ContainsFunc(line, acts) || !utf8.ValidString(line) {
			t.Fatalf("Line gave %q", line)
		}
		if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) && line != text {
			t.Fatalf("Line changed %q to %q", text, line)
		}

		var quoted, encoded strings.Builder
		view.Quote(&quoted, text)
		for line := range strings.Lines(quoted.String()) {
			if line[0] != '>' || strings.ContainsFunc(strings.NewReplacer("\t", "", "\n", "").Replace(line), acts) {
				t.Fatalf("Quote gave %q", line)
			}
		}

		var decoded string
		if view.JSON(&encoded, text) != nil || json.Unmarshal([]byte(encoded.String()), &decoded) != nil ||
			utf8.ValidString(text) && decoded != text || strings.ContainsFunc(strings.TrimSuffix(encoded.String(), "\n"), acts) {
			t.Fatalf("JSON gave %q", encoded.String())
		}
	})
}
