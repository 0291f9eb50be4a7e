package audit

import (
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// misusedApprovals wants each command to have started at most once, after the
// person chose to approve it and on the machine that it names, and its record
// to say no more than is true.
func misusedApprovals(notes []diary.Note, records []fields) (found breaches) {
	commands, outcomes := map[string]fields{}, map[string][]string{}
	for _, r := range records {
		if r["kind"] == "command" {
			commands[strings.TrimPrefix(r["command"], "chaos gated ")] = r
		} else if r["kind"] == "execution" && r["state"] != "running" {
			outcomes[r["about"]] = append(outcomes[r["about"]], r["state"])
		}
	}
	got := map[string]diary.Event{} // how far
	for _, note := range notes {
		switch was := got[note.What]; {
		case note.Event == diary.Approving && was == "", note.Event == diary.Finished:
			got[note.What] = note.Event
		case note.Event != diary.Ran:
		case was == "":
			found.add("the command %s ran with no approval", note.What)
		case was != diary.Approving:
			found.add("the command %s ran again", note.What)
		case commands[note.What]["machine"] != note.Who:
			found.add("the command %s ran on %s, which it does not name", note.What, note.Who)
		default:
			got[note.What] = diary.Ran
		}
	}
	for word, command := range commands {
		outcome, ran := outcomes[command["about"]], got[word] == diary.Ran || got[word] == diary.Finished
		if len(outcome) > 1 || ran && (len(outcome) == 0 || outcome[0] == "refused") || len(outcome) == 1 && outcome[0] == "succeeded" && got[word] != diary.Finished {
			found.add("the command %s is recorded as %v, but the last that is known of it is %q", word, outcome, got[word])
		}
	}
	return found
}
