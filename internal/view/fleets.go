package view

import (
	"io"
	"strconv"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ops"
)

// Initialised confirms an init.
func Initialised(w io.Writer, fleet ops.Initialised) {
	if fleet.Created {
		Printf(w, "created the fleet %s at %s\n", Line(fleet.Topic), Line(fleet.Dir))
	} else {
		Printf(w, "the fleet %s is ready at %s\n", Line(fleet.Topic), Line(fleet.Dir))
	}
}

// Fleets lists the topics.
func Fleets(w io.Writer, fleets []ops.FleetSummary) {
	table(w, fleets, "no fleets; create one with `fleet init TOPIC`", []string{"TOPIC", "AGENTS", "ORCHESTRATOR", "DIR"}, func(fleet ops.FleetSummary) []string {
		return []string{fleet.Topic, strconv.Itoa(fleet.Agents), fleet.Orchestrator, fleet.Dir}
	})
}

// Stored confirms a context put.
func Stored(w io.Writer, stored ops.Stored) { Printf(w, "wrote %s\n", stored.Path) }

// Document shows a context file.
func Document(w io.Writer, document ops.Document) {
	if document.Binary {
		Printf(w, "%s is not text; --raw prints its %d bytes\n", Line(document.Path), len(document.Raw))
	}
	write(w, Block(document.Text))
}

// ContextFiles lists the context files.
func ContextFiles(w io.Writer, files []fleetfs.ContextFile) {
	table(w, files, "no context files", []string{"PATH", "BYTES", "AGE"}, func(file fleetfs.ContextFile) []string {
		return []string{file.Path, strconv.FormatInt(file.Size, 10), Age(file.Modified)}
	})
}

// Findings shows each problem with its fix.
func Findings(w io.Writer, findings []ops.Finding) {
	if len(findings) == 0 {
		write(w, "no problems found\n")
	}
	for _, finding := range findings {
		if finding.Fleet != "" {
			Printf(w, "[%s] ", Line(finding.Fleet))
		}
		Printf(w, "%s: %s\n", Line(finding.Path), Line(finding.Cause))
		switch {
		case finding.Fixed:
			write(w, "  fixed\n")
		case finding.Fixable:
			Printf(w, "  fix: %s (--fix does this)\n", Line(finding.Fix))
		default:
			Printf(w, "  fix: %s\n", Line(finding.Fix))
		}
	}
}

// Settings lists the settings.
func Settings(w io.Writer, values []ops.SettingValue) {
	table(w, values, "", []string{"KEY", "VALUE", "MEANING"}, func(value ops.SettingValue) []string {
		return []string{value.Key, value.Value, value.Help}
	})
}
