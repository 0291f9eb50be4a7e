//go:build unix

package formats

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/testbin"
)

// These belong to the fixture alone.
const (
	passphrase = "the fixture's passphrase"
	secret     = "the fixture's secret"
)

// tellStory has two machines do everything that leaves a file. Nothing in it may
// fall due as time passes: no schedule, and no steer that is still queued.
func tellStory(t *testing.T, desk, server nodetest.Machine) {
	for _, m := range []nodetest.Machine{desk, server} {
		m.ConfigureForWork("agents.max", "8", "lead.bundle", "0")
		standin.Start(m)
	}
	nodetest.Pair("shop", desk, server)
	desk.Shell(`mkdir -p shop/.fleet && printf 'check: test -e README\nreview: false\n' >shop/.fleet/train.yml`)
	desk.Shell("git config --global init.templateDir ''")
	_, remote := desk.MakeRepo()
	server.Shell("git clone -q " + remote + " shop")
	for _, m := range []nodetest.Machine{desk, server} {
		m.Fleet("repo", "add", "shop", "--unconfined")
	}
	server.AwaitOutput("shop", "fleets")
	desk.AwaitOutput("server: ", "machines")

	exchangeMail(desk)
	giveGuidance(desk)
	runTasks(t, desk)
	runStandingAgent(desk)
	runLead(t, desk)
}

func exchangeMail(m nodetest.Machine) {
	for _, name := range []string{"api", "web", "web-2"} {
		m.Fleet("join", "--as", name, "--role", "the "+name)
	}
	for i := range 50 { // enough for a pack
		m.Fleet("send", "--as", "web", "--to", "api", "--subject", fmt.Sprint("note ", i), "--body", fmt.Sprint("Text of note ", i))
	}
	m.Fleet("inbox", "--as", "api", "--json")
	m.Fleet("done", "--as", "api", "--all")
	m.Shell(`echo 'All green: 日本語' >tests.log
		fleet context put --as api design --body 'Refunds are partial.'
		fleet send --as api --to web --type question --subject 'Which colour?' --body 'See context/api--design.md' --attach tests.log
		fleet send --as api --to web --type task --subject 'Draw the form' --body 'Done = it shows'
		fleet handoff --as web --to web-2 --topic form --goal 'A form' --state 'Not begun' --next 'Draw it'
		cd shop && fleet claim --as api 'refunds/**' issue:412 --why refunds && fleet release --as api issue:412`)
}

func giveGuidance(m nodetest.Machine) {
	m.MustPipe("Write in British English.\n", "instructions", "edit", "--file", "-")
	m.MustPipe("Prices are in pence.\n", "instructions", "edit", "--this-fleet", "--file", "-")
	m.MustPipe("Noted, with thanks.\n", "prompts", "edit", "task.recorded", "--file", "-")
	for i := range 80 { // enough for a pack
		m.MustPipe(fmt.Sprintf("- There are %d shops.\n", i), "memory", "edit", "--file", "-")
	}
	m.MustPipe("- Deploys are on Mondays.\n", "memory", "edit", "--file", "-")
	m.MustPipe("- Deploys are on Tuesdays.\n", "memory", "edit", "--file", "-")
	m.MustPipe("- I like short reports.\n", "memory", "edit", "--own", "--file", "-")
	m.Shell(`mkdir release && printf -- '---\nname: release\ndescription: How to release\n---\nTag it.\n' >release/SKILL.md && fleet skill add release && rm -r release`)
	m.MustPipe(passphrase+"\n", "key", "create")
	m.MustPipe(secret+"\n", "secret", "set", "TOKEN")
}

const reports = "\n@call report {\"result\":\"%s\",\"summary\":\"It is done.\"}"

func runTasks(t *testing.T, m nodetest.Machine) {
	spawn := func(name, on, kind, prompt string) {
		m.Fleet("spawn", name, "--repo", "shop", "--on", on, "--kind", kind, "--prompt", prompt)
	}
	spawn("early", "server", "read", "Look."+fmt.Sprintf(reports, "done"))
	m.Fleet("wait", "early", "--timeout", "90")
	m.Fleet("send", "--as", "api", "--to", "early", "--subject", "Text for a task", "--body", "It is kept when the task retires.")
	awaitAny(t, m.Path("shop/inbox/early/done/*.md"))
	wait := []string{"wait", "--timeout", "300"}
	for i := range 21 { // enough for a pack
		wait = append(wait, fmt.Sprint("audit-", i))
		spawn(wait[len(wait)-1], "server", "read", "Look."+fmt.Sprintf(reports, "done"))
	}
	m.Fleet(wait...)
	awaitAny(t, m.Home.Path("ledger", "shop", "packs", "*"))
	awaitAny(t, m.Path("shop/archive/_retired/*.txt"))
	awaitAny(t, m.Path("shop/records/memory-packs/*.pack"))
	spawn("csv", "desk", "write", "Add it.\n@sh echo a,b >orders.csv && git add . && git commit -qm 'Add CSV'"+fmt.Sprintf(reports, "ready"))
	m.AwaitOutput("landed", "train")
	m.Shell("cd shop && git checkout -qb broken && git rm -q README && git commit -qm Break && git checkout -q main && fleet train add broken")
	m.AwaitOutput("rejected", "train")

	spawn("paused", "desk", "write", "Begin.\n@sh echo half >work\n@gate never")
	m.AwaitOutput("gate never", "logs", "paused")
	m.Fleet("steer", "paused", "Go on.\n@say going on\n@gate never", "--now", "--wait", "--timeout", "90")
	m.Fleet("steer", "withdraw", nodetest.Get[ops.Steer](m, "steer", "paused", "Never mind.").ID)
	m.Fleet("stop", "paused")
	m.AwaitOutput("stopped", "tasks", "paused")
	spawn("asker", "server", "read", "Ask.\n@call ask_lead {\"question\":\"Euros too?\",\"recommendation\":\"no\"}")
	m.AwaitOutput("Euros too?", "needs")
	m.AwaitOutput("waiting", "tasks", "asker")
}

func runStandingAgent(m nodetest.Machine) {
	reviewed := nodetest.Get[ops.Authored](m, "author", "--from", "library/release-log", "--no-input", "--review")
	m.Fleet("author", reviewed.ID, "--no-input", "--save", "--review-digest", reviewed.Digest)
	m.Fleet("standing", "run", "release-log", "Note it.\n@call memory_store {\"text\":\"Version 7 shipped.\"}", "--wait")
	m.Fleet("author", "--from", "library/bug-triage", "--no-input", "--publish", "my-triage")
}

func runLead(t *testing.T, m nodetest.Machine) {
	m.Fleet("lead", "start", "--repo", "shop")
	do := func(calls ...string) {
		m.Fleet("chat", "Please.\n@call "+strings.Join(calls, "\n@call "), "--wait", "--timeout", "90")
	}
	do(`open_order {"name":"refunds","goal":"Add refunds","why":"Asked for","done_when":"It has landed"}`,
		`decide {"question":"Commas or semicolons?","advice":"commas"}`,
		`decide {"question":"Refund postage?","advice":"no"}`, `checklist {"items":[{"text":"Tell support"}]}`)
	m.Fleet("memo", "add", "The logo is blurry")
	do(`decide {"number":1,"decision":"Commas"}`, `gated_run {"command":"echo ran","class":"irreversible","reason":"to try it","dir":"~"}`)
	m.MustPipe(passphrase+"\n", "approve", nodetest.Get[[]ops.Gate](m, "approve")[0].ID, "--wait")
	do(`gated_run {"command":"echo $TOKEN >shipped","class":"credential","reason":"to ship","dir":"~","secrets":["TOKEN"]}`)
	testbin.Eventually(t, "the lead rests", func() bool {
		lead := nodetest.Get[ops.Lead](m, "lead", "status")
		return lead.State == "idle" && lead.Untold == 0
	})
}

func awaitAny(t *testing.T, pattern string) {
	t.Helper()
	testbin.Eventually(t, "there is a "+pattern, func() bool { found, _ := filepath.Glob(pattern); return len(found) > 0 })
}
