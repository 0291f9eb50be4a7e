// Package audit judges a chaos run. It reads the machines' raw files as
// PROTOCOL.md describes them, the git remote and the diary, and imports nothing
// of the product, so that no fault there can hide itself here.
package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// Evidence is all that a run leaves.
type Evidence struct {
	Diary    diary.Diary
	Remote   string // a bare repository with a reflog
	Machines []Machine
	// Processes describes those that were alive when none should have been.
	Processes []string
}

// A Machine is one copy of the fleet.
type Machine struct {
	Name, Fleet, Home string
	// Says has the JSON that some of its commands printed at the end. It is
	// checked, and never believed.
	Says map[string]string
}

// A Verdict lists the ways in which a promise was broken.
type Verdict struct {
	Promise  string
	Breaches []string
}

// The promises.
const (
	NoneLost        = "no accepted message is lost"
	NoneRepeated    = "no message is delivered again after it was handled"
	NoConflict      = "no conflict file"
	SameState       = "the same state on every machine"
	OneEnding       = "one true ending for every steer"
	ApprovedOnce    = "no approval is used twice"
	OnlyTested      = "no untested commit on the base"
	LandedOnce      = "no change lands twice, or is lost on the way"
	NothingLeftOver = "no leftover process"
	NoCrash         = "no node crashes by itself"
)

// Judge checks every promise.
func (e *Evidence) Judge() []Verdict {
	notes, records := e.Diary.Read(), readRecords(e.Machines[0].Fleet)
	return []Verdict{
		{NoneLost, e.lostMail(notes)},
		{NoneRepeated, repeatedMail(notes)},
		{NoConflict, e.conflicts()},
		{SameState, e.Differences()},
		{OneEnding, e.falseEndings(notes, records)},
		{ApprovedOnce, misusedApprovals(notes, records)},
		{OnlyTested, e.untested(notes)},
		{LandedOnce, e.mislanded(records)},
		{NothingLeftOver, append(twins(notes), e.Processes...)},
		{NoCrash, e.crashes()},
	}
}

type breaches []string

func (b *breaches) add(format string, values ...any) { *b = append(*b, fmt.Sprintf(format, values...)) }

func twins(notes []diary.Note) (found breaches) {
	for _, note := range notes {
		if note.Event == diary.Twin {
			found.add("%s had two processes at once", note.Who)
		}
	}
	return found
}

func (e *Evidence) crashes() (found breaches) {
	for _, m := range e.Machines {
		output, _ := os.ReadFile(filepath.Join(m.Home, "logs", "fleetd.stderr"))
		for _, text := range append(Complaints(filepath.Join(m.Home, "logs", "fleetd.log")), string(output)) {
			if strings.Contains(text, "goroutine ") {
				found.add("%s: %.2000s", m.Name, text)
			}
		}
	}
	return found
}

// Complaints returns the warnings and errors in a node's log.
func Complaints(logFile string) (complaints []string) {
	log, _ := os.ReadFile(logFile)
	for line := range strings.Lines(string(log)) {
		var entry struct{ Level, Msg, Error, Event string }
		if json.Unmarshal([]byte(line), &entry) == nil && (entry.Level == "WARN" || entry.Level == "ERROR") {
			complaints = append(complaints, entry.Msg+": "+entry.Error+entry.Event)
		}
	}
	return complaints
}

// Figures counts what the run did, so that a verdict on nothing is plain to see.
func (e *Evidence) Figures() map[string]int {
	figures, counted := map[string]int{}, map[[3]string]bool{}
	names := map[diary.Event]string{
		diary.Sent: "messages accepted", diary.GaveUp: "messages given up", diary.Shown: "copies delivered",
		diary.Spawned: "tasks", diary.Steered: "steers", diary.Ran: "gated commands run", diary.Passed: "trees that passed the check",
	}
	for _, note := range e.Diary.Read() {
		if key := [3]string{string(note.Event), note.Who, note.What}; names[note.Event] != "" && !counted[key] {
			counted[key] = true
			figures[names[note.Event]]++
		}
	}
	records := readRecords(e.Machines[0].Fleet)
	for _, steer := range steersIn(records) {
		figures["steers that ended as "+strings.Join(steer.endings, " and ")]++
	}
	for _, r := range records {
		switch {
		case r["kind"] == "ending" && r["commit"] != "":
			figures["changes landed"]++
		case r["kind"] == "ending":
			figures["changes rejected: "+r["cause"]]++
		case r["kind"] == "execution" && r["state"] != "running":
			figures["gated commands that ended as "+r["state"]]++
		}
	}
	for _, status := range lastStatuses(records) {
		if strings.HasPrefix(status["about"], "task/t") {
			figures["tasks that ended as "+status["state"]]++
		}
	}
	figures["signed records"] = len(records)
	return figures
}
