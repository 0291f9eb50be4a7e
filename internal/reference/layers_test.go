package main

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
)

// The packages that only tests use are in no row, and may import anything.
func TestImportsPointDownTheArchitecturesTable(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testbin.Module(), "docs", "architecture.md"))
	require.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "## Packages")
	table, _, _ = strings.Cut(table, "\n## ")
	rows := map[string]int{}
	for i, row := range regexp.MustCompile("(?m)^\\| (`.*?`) \\|").FindAllStringSubmatch(table, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			rows["github.com/fleetfs/fleet/"+strings.Trim(name, "`")] = i + 1
		}
	}
	rowOf := func(name string) int {
		for rows[name] == 0 && name != "." {
			name = path.Dir(name)
		}
		return rows[name]
	}
	linked := goList(t, "-deps", "./cmd/...")
	for _, name := range strings.Fields(linked) {
		if strings.HasPrefix(name, "github.com/fleetfs/fleet/") && rowOf(name) == 0 {
			t.Errorf("%s is not in the table", name)
		}
	}
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		names := strings.Fields(line)
		for _, imported := range names[1:] {
			if 0 < rowOf(imported) && rowOf(imported) < rowOf(names[0]) {
				t.Errorf("%s imports %s, which is above it", names[0], imported)
			}
		}
	}
}

func goList(t *testing.T, args ...string) string {
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir = testbin.Module()
	output, err := cmd.Output()
	require.NoError(t, err)
	return string(output)
}
