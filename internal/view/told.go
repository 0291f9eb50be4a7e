package view

import (
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Told writes each text under a line that says how it was sent.
func Told(w io.Writer, told ops.Told) {
	run, attempt := 0, ""
	for _, text := range told.Texts {
		if text.Attempt != attempt {
			run, attempt = run+1, text.Attempt
		}
		if text.As != tasks.AsTool {
			Printf(w, "==> run %d, %s: %s <==\n%s\n\n", run, Line(text.As), Line(strings.Join(text.Prompts, " ")), Block(text.Text))
		} else {
			Printf(w, "==> run %d, %s <== %s\n", run, Line(strings.Join(text.Prompts, " ")), Block(text.Text))
		}
	}
	if told.Skipped > 0 {
		Printf(w, "%d texts are left out; run this on %s to see them all\n", told.Skipped, Line(told.Machine))
	}
	for _, each := range []struct {
		title string
		names []string
	}{{"It has", told.Tools}, {"It lacks", told.Lacks}, {"Of fleet's tools, it lacks", told.LacksTools}} {
		if len(each.names) > 0 {
			Printf(w, "%s: %s\n", each.title, Line(strings.Join(each.names, ", ")))
		}
	}
}
