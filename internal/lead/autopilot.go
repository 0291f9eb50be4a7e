package lead

import (
	"slices"
	"strings"
	"unicode"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// PlanBrief frames a worker's plan for the agent that reviews it.
const PlanBrief = "lead.autopilot.plan"

// PlanReviewer names the task that reviews a plan.
func PlanReviewer(plan state.Need) string { return "plan-" + protocol.DerivedID(plan.ID)[:10] }

func (b *Board) piloted(need state.Need) bool {
	return slices.ContainsFunc(b.Work, func(w *Work) bool { return w.Name == PlanReviewer(need) && w.State != state.Failed })
}

// riskyStems holds the starts of words that may mean harm, money or access.
const riskyStems = `delet destroy destruct drop eras wip purg truncat overwrit forc remov reset revok discard uninstall kill terminat
	prun nuk rewrit rewind clobber irrevers permanent migrat deploy publish releas prod pay paid buy purchas charg spend
	subscri bill refund transfer credential secret password passphrase sudo email shut tear`

// Advice returns what auto-pilot would answer to a worker's question: the worker's
// own recommendation. It is "" if there is none, or the matter may be destructive.
func Advice(need state.Need) string {
	advice := need.Recommendation
	for _, option := range need.Options {
		if advice == "" && strings.Contains(strings.ToLower(option), "(recommended)") {
			advice = option
		}
	}
	if need.Kind != state.Question || Destructive(need) {
		return ""
	}
	return strings.TrimSpace(advice)
}

// Destructive errs towards yes, which only leaves the need to the lead or the
// person. So does text in a script whose words it does not know.
func Destructive(need state.Need) bool {
	text := need.Text + " " + need.Recommendation + " " + strings.Join(need.Options, " ")
	return need.Irreversible || slices.ContainsFunc(wordsOf(text), risky)
}

func risky(word string) bool {
	for stem := range strings.FieldsSeq(riskyStems) {
		if strings.HasPrefix(word, stem) {
			return true
		}
	}
	return word == "rm" || word == "rmdir" || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}

// wordsOf returns the runs of letters in a text, in lower case.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}
