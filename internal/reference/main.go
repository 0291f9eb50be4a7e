// Command reference writes docs/cli.md and docs/tools.md from the code. `make
// docs` runs it.
package main

import (
	"log"
	"os"
	"strings"
)

const generated = "<!-- Generated from the code: make docs -->\n"

func pages() map[string]string {
	return map[string]string{"docs/cli.md": commandPage(), "docs/tools.md": toolPage()}
}

func main() {
	for path, text := range pages() {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// row makes a line of a table.
func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
