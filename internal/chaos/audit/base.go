package audit

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// git returns the lines that a command prints in the remote.
func (e *Evidence) git(found *breaches, args ...string) []string {
	output, err := exec.Command("git", append([]string{"--git-dir", e.Remote}, args...)...).Output()
	if err != nil {
		found.add("git %s: %v", args[0], err)
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
}

// untested wants every commit at which the base has ever stood to have passed the
// check before, and to be part of the base still.
func (e *Evidence) untested(notes []diary.Note) (found breaches) {
	passed := map[string]bool{}
	for _, note := range notes {
		passed[note.What] = passed[note.What] || note.Event == diary.Passed
	}
	history := e.git(&found, "rev-list", "main")
	for _, line := range e.git(&found, "log", "--walk-reflogs", "--format=%H %T %P", "main") {
		words := strings.Fields(line)
		if isFirst := len(words) == 2; !isFirst && !passed[words[1]] {
			found.add("the base was moved to %s, whose tree never passed the check", words[0])
		} else if !slices.Contains(history, words[0]) {
			found.add("the base was at %s, and has lost it", words[0])
		}
	}
	return found
}

// mislanded relies on each commit of a writer's adding a line that no other has.
func (e *Evidence) mislanded(records []fields) (found breaches) {
	landed, added := map[string]string{}, map[string]bool{}
	commit := ""
	for _, line := range e.git(&found, "log", "--patch", "--unified=0", "--format=commit %H%n%B", "main") {
		if id, is := strings.CutPrefix(line, "commit "); is {
			commit = id
		} else if head, is := strings.CutPrefix(line, "Fleet-Change: "); is {
			if landed[head] != "" {
				found.add("%s landed as %s and as %s", head, commit, landed[head])
			}
			landed[head] = commit
		} else if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
			if added[line] {
				found.add("the line %s was added by %s, and again later", line[1:], commit)
			}
			added[line] = true
		}
	}
	heads := map[string]string{}
	for _, r := range records {
		if r["kind"] == "boarding" {
			heads[r["id"]] = r["head"]
		}
	}
	ended, stopped, offered := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range records {
		offered[r["attempt"]] = offered[r["attempt"]] || r["kind"] == "statement" && r["result"] == "ready"
		stopped[r["task"]] = stopped[r["task"]] || r["verb"] == "stop"
		ended[heads[r["change"]]] = ended[heads[r["change"]]] || r["kind"] == "ending" && r["cause"] != "missing"
		if head := heads[r["change"]]; r["kind"] == "ending" && r["commit"] != "" && landed[head] != r["commit"] {
			found.add("%s is recorded as landed in %s, but the base has it in %q", head, r["commit"], landed[head])
		}
	}
	for _, status := range lastStatuses(records) {
		// Only the word of a task's last run boards, and a stop takes that back.
		ready := status["state"] == "done" && status["result"] == "ready" && offered[status["attempt"]] && !stopped[status["task"]]
		if ready && !ended[status["head"]] {
			found.add("the work of %s is ready, but the train has neither landed nor judged it", status["about"])
		}
	}
	return found
}

// lastStatuses returns the progress record with the highest number, by task.
func lastStatuses(records []fields) map[string]fields {
	last := map[string]fields{}
	number := func(r fields) int { n, _ := strconv.Atoi(r["seq"]); return n }
	for _, r := range records {
		if r["kind"] == "progress" && number(r) > number(last[r["task"]]) {
			last[r["task"]] = r
		}
	}
	return last
}
