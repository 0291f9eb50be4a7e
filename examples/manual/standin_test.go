//go:build unix

package manual_test

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
	"github.com/fleetfs/fleet/internal/standin"
)

// answers are what the stand-in does about the words of the examples.
var answers = map[string]string{
	"says: add CSV export": `@call open_order {"name": "csv-export", "goal": "Add CSV export", "why": "The person asked", "done_when": "It has landed"}`,
	"we indent with tabs":  `@call remember {"text": "Indent with tabs."}`,
	"Add refunds":          "@sh touch refunds && git add . && git commit -qm Refunds\n" + `@call report {"result": "done", "summary": "Added refunds"}`,
}

// play is every agent. It has no model.
func play(turn *fake.Turn) {
	if turn.Run.Spec.Kind == harness.Review {
		standin.Call(turn, "report", `{"result": "approve", "summary": "Fine."}`)
		return
	}
	turn.Messages = slices.Clone(turn.Messages)
	for i, message := range turn.Messages {
		for words, orders := range answers {
			if strings.Contains(message.Text, words) {
				turn.Messages[i].Text += "\n" + orders
			}
		}
	}
	standin.Obey(turn)
}
