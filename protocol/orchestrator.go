package protocol

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Takeover is the empty file takeovers/EPOCH--NAME, by which an agent takes
// the orchestrator's role without touching the old holder's card.
type Takeover struct {
	Epoch int
	Name  string
}

// FileName returns the takeover's name in its directory.
func (t Takeover) FileName() string { return strconv.Itoa(t.Epoch) + "--" + t.Name }

// ParseTakeover reads a takeover from its file's name.
func ParseTakeover(fileName string) (Takeover, bool) {
	digits, name, _ := strings.Cut(fileName, "--")
	epoch, err := strconv.ParseUint(digits, 10, 30)
	return Takeover{int(epoch), name}, err == nil && epoch > 0 && ValidName(name)
}

// Orchestrator says who holds the role, or "" in a bridge fleet. Every machine
// with the same files gets the same answer, in whatever order they came.
//
// Among the cards that claim the role, the highest takeover epoch wins, then
// the earliest to have joined, then the first name.
func Orchestrator(cards []Card, takeovers []Takeover) string {
	epochs := map[string]int{}
	for _, takeover := range takeovers {
		epochs[takeover.Name] = max(epochs[takeover.Name], takeover.Epoch)
	}
	claimants := slices.DeleteFunc(slices.Clone(cards), func(card Card) bool { return !card.Orchestrator })
	if len(claimants) == 0 {
		return ""
	}
	return slices.MinFunc(claimants, func(a, b Card) int {
		return cmp.Or(cmp.Compare(epochs[b.Name], epochs[a.Name]), joinedAt(a).Compare(joinedAt(b)), cmp.Compare(a.Name, b.Name))
	}).Name
}

// joinedAt puts a card that does not say last, so that a slip deposes no one.
func joinedAt(card Card) time.Time {
	if joined := card.Joined.Time(); !joined.IsZero() {
		return joined
	}
	return time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
}
