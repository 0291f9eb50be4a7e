package view

import (
	"cmp"
	"fmt"
	"io"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// Steer shows one receipt.
func Steer(w io.Writer, s ops.Steer) {
	Printf(w, "%s  %s", s.ID, Line(string(s.State)))
	switch {
	case s.State == state.Acknowledged:
		write(w, "\n")
		Quote(w, s.Detail)
	case steerDetail(s) != "":
		write(w, ": ", Line(steerDetail(s)), "\n")
	default:
		write(w, "\n")
	}
}

func steerDetail(s ops.Steer) string {
	if s.State != state.Pending {
		return s.Detail
	}
	if s.Expires == "" {
		return "waits for " + s.Machine
	}
	return "waits for " + s.Machine + " until " + clock(s.Expires)
}

// Steers shows a table of steers.
func Steers(w io.Writer, steers []ops.Steer) {
	table(w, steers, "no steers", []string{"ID", "TASK", "STATE", "AGE", "BY", "TEXT", "DETAIL"}, func(s ops.Steer) []string {
		return []string{
			s.ID, s.Task, string(s.State), Age(s.Created.Time()), s.By, fmt.Sprintf("%.40s", brief(s.Text)), brief(steerDetail(s)),
		}
	})
}

// Needs shows each need in full, as a person decides on it.
func Needs(w io.Writer, needs []ops.Need) {
	if len(needs) == 0 {
		write(w, "nothing waits for an answer\n")
	}
	for _, n := range needs {
		Printf(w, "%s  %s  from %s on %s, for %s, %s ago\n",
			Line(n.ID), Line(string(n.Kind)), n.Task, Line(n.Machine), Line(cmp.Or(n.Of, "a person")), Age(n.Since.Time()))
		Quote(w, n.Text)
		for i, option := range n.Options {
			Printf(w, "  %d. %s\n", i+1, Line(option))
		}
		if n.Recommendation != "" {
			Printf(w, "  it recommends: %s\n", Line(n.Recommendation))
		}
		Printf(w, "  %s\n", Line(lead.HowToSettle(n.Need)))
	}
}
