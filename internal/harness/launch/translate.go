package launch

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/harness"
)

// Choice returns the answer to the question with this index.
func Choice(answer harness.Answer, index int) string {
	if index < len(answer.Choices) {
		return answer.Choices[index]
	}
	return answer.Text
}

// Brief returns the command or path in a tool's arguments, else all of them.
func Brief(arguments json.RawMessage) string {
	var known struct {
		Command, FilePath string
		Snake             string `json:"file_path"`
	}
	_ = json.Unmarshal(arguments, &known)
	return cmp.Or(known.Command, known.FilePath, known.Snake, Tail(string(arguments)))
}

// Tail returns the end of what a tool printed, for an event or an error.
func Tail(text string) string { return strings.TrimSpace(excerpt.End(text, 4000)) }

// Unix reads a time in seconds, where 0 is none.
func Unix(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// Passes reports an HTTP status that a later try may not meet.
func Passes(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}
