package skills

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/protocol"
)

func FuzzFrontMatter(f *testing.F) {
	f.Add("---\nname: Release\ndescription: Use when: shipping\n---\nSteps")
	f.Add("---\ndescription: >\n  a\n  b\n---")
	spaced, err := describe("dir", []byte("--- \ndescription: a \n--- \n"))
	require.Equal(f, []any{"a", nil}, []any{spaced.Description, err})
	f.Fuzz(func(t *testing.T, text string) {
		skill, err := describe("dir", []byte(text))
		if err != nil {
			return
		}
		require.Equal(t, protocol.Slug(skill.Name), skill.Name, "the name becomes a directory")
		require.NotContains(t, skill.Description, "\n")
		if !strings.Contains(text, "\r") && text[0] < 0x80 {
			saved, err := describe("dir", []byte("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")))
			require.Equal(t, []any{skill, nil}, []any{saved, err})
		}
	})
}
