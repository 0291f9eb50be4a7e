package audit

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// Final reports whether a steer's state is an ending.
func Final(state string) bool {
	return slices.Contains([]string{"acknowledged", "not acknowledged", "withdrawn", "failed", "expired"}, state)
}

// A steer is what the records say of one of the driver's.
type steer struct {
	word    string
	endings []string
	// inDoubt means that its report admits that it may have arrived.
	inDoubt bool
	reports int
}

var steerWord = regexp.MustCompile(`steer-t\d+-\d+`)

func steersIn(records []fields) map[string]*steer {
	steers := map[string]*steer{}
	for _, r := range records {
		if word := steerWord.FindString(r["text"]); r["kind"] == "request" && r["verb"] == "steer" && r["wake"] == "" && word != "" {
			steers[r["id"]] = &steer{word: word}
		}
	}
	for _, r := range records {
		var receipts []struct{ For, State, Detail string }
		var reports []struct {
			For      []string
			Corrects string
		}
		if r["kind"] == "progress" {
			_, _ = json.Unmarshal([]byte(r["receipts"]), &receipts), json.Unmarshal([]byte(r["reports"]), &reports) // either may be left out
		}
		for _, receipt := range receipts {
			if s := steers[receipt.For]; s != nil && Final(receipt.State) {
				s.endings, s.inDoubt = append(s.endings, receipt.State), strings.Contains(receipt.Detail, "unknown whether it arrived")
			}
		}
		for _, report := range reports {
			for _, id := range report.For {
				if s := steers[id]; s != nil && report.Corrects == "" {
					s.reports++
				}
			}
		}
	}
	return steers
}

// falseEndings holds each steer's ending against what its agent was really told,
// and against whatever any machine showed as its ending at any time.
func (e *Evidence) falseEndings(notes []diary.Note, records []fields) (found breaches) {
	steers, heard, ids := steersIn(records), map[string]bool{}, map[string]string{}
	for _, m := range e.Machines {
		var rows []struct{ ID, State string }
		_ = json.Unmarshal([]byte(m.Says["steers"]), &rows) // a machine that said nothing differs from the rest
		for _, row := range rows {
			notes = append(notes, diary.Note{Event: diary.Ended, Who: m.Name, ID: row.ID, Text: row.State})
		}
	}
	for _, note := range notes {
		switch s := steers[note.ID]; {
		case note.Event == diary.Steered && s == nil:
			found.add("%s was accepted, and has no record", note.What)
		case note.Event == diary.Ended && s != nil && !slices.Contains(s.endings, note.Text):
			found.add("%s showed %s as %s, but it ended as %v", note.Who, s.word, note.Text, s.endings)
		case note.Event != diary.Heard:
		case heard[note.What] && note.Text != diary.Warned:
			found.add("%s was told %s again, with no warning", note.Who, note.What)
		default:
			heard[note.What] = true
		}
	}
	for id, s := range steers {
		if ids[s.word] != "" {
			found.add("%s was sent twice, as %s and %s", s.word, ids[s.word], id)
		}
		ids[s.word] = id
		switch {
		case len(s.endings) != 1 || s.reports != 1:
			found.add("%s has the endings %v, and %d reports", s.word, s.endings, s.reports)
		case s.endings[0] == "acknowledged" && !heard[s.word]:
			found.add("%s is acknowledged, but its agent was never told it", s.word)
		case !strings.HasSuffix(s.endings[0], "acknowledged") && heard[s.word] && !s.inDoubt:
			found.add("%s is %s, but its agent was told it", s.word, s.endings[0])
		}
	}
	return found
}
