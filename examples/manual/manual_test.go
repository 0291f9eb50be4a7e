//go:build unix

package manual_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestMain(m *testing.M) {
	standin.MainWith(play)
	fleettest.Main(m)
}

// notRun gives the reason for each example that starts so.
var notRun = map[string]string{
	"make ":                 "make runs this test; examples/demo runs the demo",
	"fleet service install": "it needs a real service manager; internal/mesh runs it against a stand-in",
	"claude plugin":         "it needs the real Claude Code; internal/setup runs both lines with that",
	"fleet doctor --fix  #": "it needs a Syncthing of the user's own; internal/mesh runs it against one",
	"fleet top":             "it takes over a terminal; internal/top runs it in one",
	"fleet ui":              "it serves until it is stopped; internal/web drives it with a browser",
}

// generated pages repeat each command's help, whose examples internal/cli checks.
var generated = []string{"docs/cli.md"}

var shellBlock = regexp.MustCompile("(?ms)^```(?:sh|bash|shell|console)\n(.*?)^```$")

// examples returns the commands of a page that can run.
func examples(t *testing.T, page string) (lines []string) {
	text, err := fs.ReadFile(os.DirFS(testbin.Module()), page)
	require.NoError(t, err)
	for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", " ")) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && startOf(line, notRun) == "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// startOf returns the longest key with which a line starts.
func startOf[T any](line string, table map[string]T) (longest string) {
	for key := range table {
		if strings.HasPrefix(line, key) && len(key) > len(longest) {
			longest = key
		}
	}
	return longest
}

// Each page has a reader of its own, who types its examples from top to bottom.
// A line must succeed; what else it needs, or must print, is in scenes.
func TestEveryExampleRuns(t *testing.T) {
	pages, _ := fs.Glob(os.DirFS(testbin.Module()), "docs/*.md")
	pages = append(pages, "README.md")
	for page := range scenes {
		require.Contains(t, pages, page)
	}
	for _, page := range pages {
		lines, scene := examples(t, page), scenes[page]
		for start := range scene.cues {
			require.True(t, slices.ContainsFunc(lines, func(line string) bool { return startOf(line, scene.cues) == start }), "%s has no example that starts with %q", page, start)
		}
		if len(lines) == 0 || slices.Contains(generated, page) {
			continue
		}
		t.Run(strings.TrimPrefix(page, "docs/"), func(t *testing.T) {
			t.Parallel()
			reader := newReader(t, scene)
			for _, line := range lines {
				reader.run(line, scene.cues[startOf(line, scene.cues)])
			}
		})
	}
}
