package main

import (
	"fmt"
	"hash/crc32"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
	"github.com/fleetfs/fleet/internal/standin"
)

// play is every agent. It has no model, and knows its part by its task's name.
func play(turn *fake.Turn) {
	name, _, _ := strings.Cut(filepath.Base(filepath.Dir(turn.Run.Spec.Dir)), ".")
	size := int64(crc32.ChecksumIEEE([]byte(name))%70 + 15)
	if turn.Run.Spec.Kind != harness.Write { // its name is random
		size = 10
	}
	turn.Run.Emit(harness.Usage{Input: 9000 * size, Output: 400 * size, Nanos: 21e6 * size, Priced: true})
	turn.Run.Emit(harness.ContextFill{Used: 2000 * size, Size: 200000})
	turn.Run.Emit(harness.Limit{Window: "5h", Used: float64(size) / 100, Resets: time.Now().Add(3 * time.Hour)})
	var told string
	for _, message := range turn.Messages {
		told += message.Text
	}
	switch {
	case turn.Run.Spec.Kind == harness.Review:
		time.Sleep(2 * time.Second)
		standin.Call(turn, "report", `{"result": "approve", "summary": "The change does what it says.", "findings": [{"where": "export.go:9", "text": "The error of Flush is dropped."}]}`)
	case turn.Run.Spec.Kind == harness.Write:
		work(turn, name, told)
	case strings.HasPrefix(name, "lead"):
		lead(turn, told)
	default:
		turn.Say("Noted. It will head tomorrow's summary.")
	}
}

func tool(turn *fake.Turn, command, output string) {
	turn.Tool(command, func() {
		time.Sleep(time.Second)
		turn.Run.Emit(harness.ToolEnded{Output: output})
	})
}

const source = `package export

// WriteCSV streams the invoices, so that a big shop needs no more memory.
func WriteCSV(w io.Writer, invoices iter.Seq[Invoice]) {
	out := csv.NewWriter(w)
	for invoice := range invoices {
		out.Write(invoice.Row())
	}
	out.Flush()
}`

func finish(turn *fake.Turn, file, summary string) {
	turn.Tool("git commit -a", func() {
		commit := exec.Command("sh", "-c", `echo "$1" >$0 && git add . && git commit -qm "$2"`, file, source, summary)
		commit.Dir, commit.Env = turn.Run.Spec.Dir, turn.Run.Spec.Env
		_ = commit.Run() // then its report is refused
	})
	standin.Call(turn, "report", fmt.Sprintf(`{"result": "ready", "summary": %q}`, summary))
}

func work(turn *fake.Turn, name, told string) {
	turn.Say("I will look at how the code is laid out first.")
	tool(turn, "git grep -l Invoice", "billing/invoice.go\nbilling/invoice_test.go\nweb/invoices.go")
	switch name {
	case "csv-route":
		finish(turn, "export.go", "`GET /invoices.csv` streams every invoice. 100,000 rows take 0.8 s.")
	case "price-rounding":
		if !strings.Contains(told, "check") {
			finish(turn, "broken", "Prices round half to even.")
			return
		}
	case "csv-stream", "tax-columns", "export-docs":
		finish(turn, "slow-"+name, "Done, with tests.")
	case "search-index":
		turn.Ask(harness.Asked{Kind: harness.AskPermission, Text: "Bash: npm install --save-dev @types/lunr"})
	case "checkout-ui":
		turn.Ask(harness.Asked{Kind: harness.AskPlan, Text: "Split checkout into three steps:\n\n1. Address, with the saved ones first\n2. Payment\n3. Review\n\nThe old form stays behind `checkout.v2` until Friday."})
	case "deps-audit":
		turn.Fail(harness.Failure{Cause: harness.UsageLimit, Message: "the usage limit is reached", Resets: time.Now().Add(2 * time.Hour)})
	case "image-resize":
		standin.Call(turn, "ask_lead", `{"question": "Thumbnails are JPEG today. Which format should new ones have?", "options": ["WebP", "AVIF", "Keep JPEG"], "recommendation": "WebP"}`)
	}
	if name == "csv-button" || name == "flaky-tests" || name == "refunds-api" || name == "price-rounding" {
		turn.Say("The change is written. Now the tests.")
		turn.Tool("go test -race ./...", func() { <-turn.Context.Done() })
	}
}

func lead(turn *fake.Turn, told string) {
	calls := func(lines string) {
		for line := range strings.Lines(lines) {
			tool, arguments, _ := strings.Cut(line, " ")
			standin.Call(turn, tool, arguments)
		}
	}
	switch {
	case strings.Contains(told, "says: Accountants"):
		calls(`open_order {"name": "csv-export", "goal": "Export invoices as CSV", "why": "Accountants ask for it", "done_when": "The invoice list downloads a file"}
decide {"decision": "Stream the rows, and hold none in memory"}
spawn_agent {"name": "csv-route", "on": "devbox", "prompt": "Add GET /invoices.csv"}
spawn_agent {"name": "csv-button", "on": "laptop", "prompt": "Add an Export button to the invoice list"}
checklist {"items": [{"text": "The download route", "state": "doing", "agent": "csv-route"}, {"text": "An Export button", "state": "doing", "agent": "csv-button"}, {"text": "Deploy to staging"}]}
remember {"text": "Big shops have up to 100,000 invoices."}`)
		turn.Say("Two agents are on it:\n\n- **csv-route** adds `GET /invoices.csv`, streamed\n- **csv-button** adds the button to the invoice list")
	case strings.Contains(told, "says: Good"):
		calls(`checklist {"items": [{"text": "The download route", "state": "done"}]}
gated_run {"command": "make migrate ENV=staging", "dir": "~/shop", "class": "irreversible", "reason": "The export needs the new invoice index"}
decide {"question": "Should amounts use a decimal point or follow each shop's locale?", "advice": "A point, as accounting tools expect"}
request_secret {"name": "STAGING_TOKEN", "reason": "To deploy the export to staging"}`)
		turn.Say("The route has landed. Staging needs the migration and its token from you.")
	default:
		turn.Say("(quiet)")
	}
}
