package main

import (
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
	"github.com/fleetfs/fleet/internal/standin"
)

// play is every agent of the demo. It has no model: it knows this one story.
func play(turn *fake.Turn) {
	switch turn.Run.Spec.Kind {
	case harness.Write:
		standin.Obey(turn)
	case harness.Review:
		standin.Call(turn, "report", `{"result": "approve", "summary": "The stand-in approves everything."}`)
	default:
		playLead(turn)
	}
}

func playLead(turn *fake.Turn) {
	var told string
	for _, message := range turn.Messages {
		told += message.Text
	}
	say := func(text string) { turn.Say("(stand-in) " + text) }
	start := func(name, machine string) {
		script := fmt.Sprintf(`Add the %s\n@sh echo CSV >%[1]s.txt && git add . && git commit -qm 'Add the export %[1]s'\n@call report {\"result\": \"ready\", \"summary\": \"Done\"}`, name)
		standin.Call(turn, "spawn_agent", fmt.Sprintf(`{"name": %q, "on": %q, "prompt": "%s"}`, name, machine, script))
	}
	switch {
	case strings.Contains(told, "You have been started"):
		say("Nothing is open.")
	case strings.Contains(told, "The person says: add CSV export"):
		standin.Call(turn, "open_order", `{"name": "csv", "goal": "Add CSV export", "why": "The person asked", "done_when": "The route and its page have landed"}`)
		standin.Call(turn, "plan", `{"parts": [{"name": "route", "what": "The download", "size": "m"}, {"name": "page", "what": "Its help page", "size": "s"}]}`)
		standin.Call(turn, "decide", `{"question": "Commas or semicolons?", "advice": "commas"}`)
		start("route", "devbox")
		say("The route (m) is under way. Its page (s) waits for your answer.")
	case strings.Contains(told, "The person says: 1 rec"):
		standin.Call(turn, "decide", `{"number": 1, "decision": "Commas"}`)
		start("page", "laptop")
		say("Commas it is. The page is under way too.")
	case strings.Contains(told, "csv landed: route, page"):
		standin.Call(turn, "close", `{"summary": "Orders download as CSV"}`)
		say("CSV export is merged. Review found nothing.")
	default:
		turn.Say("(quiet)")
	}
}
