package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/audit"
	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// particulars are the parts of a complaint that differ from one time to the next.
var particulars = regexp.MustCompile(`\S*[/0-9]\S*`)

// report prints what was done and how it is judged, and fails if a promise was broken.
func (w *world) report(e *audit.Evidence, verdicts []audit.Verdict) (err error) {
	struck, refused, logged := tally{}, tally{}, tally{}
	for _, note := range w.diary.Read() {
		switch note.Event {
		case diary.Fault:
			struck[note.What]++
		case diary.Refused:
			refused[note.What+": "+gist(note.Text)]++
		default:
		}
	}
	for _, m := range w.machines {
		for _, complaint := range audit.Complaints(m.Home.LogFile()) {
			logged[gist(complaint)]++
		}
	}
	tally(e.Figures()).print("Work")
	struck.print("Faults")
	refused.print("Commands that failed")
	logged.print("Warnings in the nodes' logs")
	fmt.Println()
	for _, verdict := range verdicts {
		if len(verdict.Breaches) == 0 {
			fmt.Println("ok    ", verdict.Promise)
			continue
		}
		fmt.Printf("BROKEN %s\n%s\n", verdict.Promise, excerpt(verdict.Breaches))
		err = errors.New("a promise was broken")
	}
	say("judged")
	return err
}

func gist(complaint string) string {
	return fmt.Sprintf("%.160s", particulars.ReplaceAllString(strings.Join(strings.Fields(complaint), " "), "_"))
}

type tally map[string]int

func (t tally) print(title string) {
	if len(t) > 0 {
		fmt.Printf("\n%s\n", title)
	}
	for _, what := range slices.Sorted(maps.Keys(t)) {
		fmt.Printf("%8d  %s\n", t[what], what)
	}
}
