package protocol_test

import (
	"path"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/protocol"
)

func TestGlobsOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src/**", "src/api/refund.go", true},
		{"src/**", "**/*.go", true},
		{"src/api", "src/api/refund.go", true},
		{"src/*_test.go", "src/refund*", true},
		{"src/*.{go,md}", "src/a.md", true},
		{"{a,b/{c,d}}/x", "b/d/x", true},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
		{"caf?.md", "café.md", true},
		{"app/[id]/page.tsx", "app/i/page.tsx", false},
		{"src/api", "src/api-v2/refund.go", false},
		{"**/*.go", "**/*.md", false},
		{"**/*.go", "Makefile", false},
		{"*.go", "src/a.go", false},
		{"src/**", "docs/**", false},
		{"issue:41", "issue:412", false},
	} {
		if protocol.GlobsOverlap(c.a, c.b) != c.want || protocol.GlobsOverlap(c.b, c.a) != c.want {
			t.Errorf("%s and %s: want %v", c.a, c.b, c.want)
		}
	}
}

// Two short globs that share any text share a short one, so trying them all is a proof.
func TestOverlapAgreesWithMatching(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 8; i++ {
		texts = append(texts, texts[i]+"a", texts[i]+"b")
	}
	glob := rapid.StringMatching(`[ab*?]{1,4}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b, want := glob.Draw(t, "a"), glob.Draw(t, "b"), false
		for _, text := range texts {
			inA, _ := path.Match(a, text)
			inB, _ := path.Match(b, text)
			want = want || inA && inB
		}
		if got := protocol.GlobsOverlap(a, b); got != want {
			t.Fatalf("got %v", got)
		}
	})
}
