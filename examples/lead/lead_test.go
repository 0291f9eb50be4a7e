//go:build linux

package lead_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestOneMessageBecomesAClosedOrder(t *testing.T) {
	const passphrase, token = "open sesame\n", "tok-5e1f0a77c3d9"
	laptop, desktop := twoMachines(t)
	laptop.person(passphrase, "key", "create")
	laptop.person("", "lead", "start")
	woken(laptop.codex, "You have been started").say("Nothing is open.")
	laptop.AwaitOutput("Nothing is open.", "chat", "--history")

	// One message. The lead plans, starts three workers, and asks one question.
	laptop.person("", "chat", "add CSV export, and publish it")
	turn := woken(laptop.codex, "The person says: add CSV export")
	turn.do(tool("open_order", with{"name": "csv", "goal": "Add CSV export", "why": "The person asked", "done_when": "All three parts are on main", "check": "cat api.txt web.txt docs.txt"}), "csv  open")
	workers := []struct {
		name, size, tool string
		model            *fleettest.Model
		first            *fleettest.Request
	}{{"api", "l", "claude-code", desktop.claude, nil}, {"web", "m", "codex", desktop.codex, nil}, {"docs", "s", "codex", desktop.codex, nil}}
	var parts, items []with
	for _, w := range workers {
		parts = append(parts, with{"name": w.name, "what": "the " + w.name + " part", "size": w.size, "paths": []string{w.name + ".txt"}})
		items = append(items, with{"text": "The " + w.name + " part", "agent": w.name, "state": "doing"})
	}
	turn.do(tool("plan", with{"parts": parts}), "api (l), web (m), docs (s)")
	for _, w := range workers {
		turn.do(tool("spawn_agent", with{"name": w.name, "prompt": "Write " + w.name + ".txt", "tool": w.tool, "on": "desktop"}), w.name+": running on desktop")
	}
	turn.do(tool("checklist", with{"items": items}))
	turn.do(fleettest.Shell("echo mine >lead.txt"), "Read-only file system")
	turn.do(tool("decide", with{"question": "Publish to everyone, or to staff first?", "advice": "staff first"}))
	turn.say("Three workers are on it: the API (l), the page (m) and the docs (s).")
	for i, w := range workers {
		workers[i].first = w.model.Next("Write " + w.name + ".txt").Expect("Keep to these paths")
	}
	desktop.AwaitOutput("Three workers are on it", "chat", "--history")

	// The lead is killed, with its node. A blank one, in another tool, takes over.
	laptop.Kill()
	desktop.person("", "lead", "start", "--fresh", "--tool", "claude-code")
	turn = woken(desktop.claude, "You have been started")
	turn.request.Expect("csv running: api, web, docs", `"1. Publish to everyone, or to staff first?"`, `person: "add CSV export, and publish it"`, `doing "The api part" api`)
	for _, forbidden := range []string{"Bash", "Edit", "Write", "mcp__fleet__report"} {
		if strings.Contains(string(turn.request.Body), `"name":"`+forbidden+`"`) {
			t.Errorf("the lead is offered %s", forbidden)
		}
	}
	turn.do(tool("close", with{"summary": "too soon"}), "csv stays open: api is running")
	turn.say("Three parts are under way, and question 1 is still yours.")
	desktop.AwaitOutput("question 1 is still yours", "chat", "--history")

	desktop.person("", "chat", "1 rec")
	turn = woken(desktop.claude, "The person says: 1 rec")
	turn.do(tool("decide", with{"number": 1, "decision": "Publish to staff first"}), "decided")
	turn.say("Staff first, then.")

	// The workers finish, and the train reviews, tests and lands each change.
	for _, w := range workers {
		w.model.Script("Write "+w.name+".txt", tool("report", with{"result": "ready", "summary": "Wrote it"}))
		desktop.codex.Script("+"+w.name+" works", tool("report", with{"result": "approve", "summary": "Fine", "findings": []with{{"text": w.name + " could say more"}}}))
		w.first.Answer(fleettest.Shell(fmt.Sprintf("echo %s works >%[1]s.txt && git add . && git commit -qm 'Add %[1]s'", w.name)))
	}
	turn = woken(desktop.claude, "Agent api: its change has landed", "Agent web: its change has landed", "Agent docs: its change has landed")
	turn.do(tool("request_secret", with{"name": "PUBLISH_TOKEN", "reason": "to publish the release"}), "wanted")
	turn.say("All three parts have landed. To publish, I need a token.")

	desktop.need(lead.Secret)
	desktop.person(token+"\n", "secret", "set", "PUBLISH_TOKEN")
	turn = woken(desktop.claude, "Secret PUBLISH_TOKEN is set on desktop, with the fingerprint")
	turn.do(tool("gated_run", with{
		"command": `git pull -q && echo "using $PUBLISH_TOKEN" && echo ${#PUBLISH_TOKEN} $(cat api.txt) >>../published`, "class": "credential",
		"reason": "Publish to staff", "secrets": []string{"PUBLISH_TOKEN"},
	}), "waiting for the person's approval")
	turn.say("(quiet)")

	desktop.person(passphrase, "approve", desktop.need(lead.Approval), "--wait")
	turn = woken(desktop.claude, `on desktop: succeeded, "exit status 0". Its output: "using [secret]"`)
	turn.do(tool("close", with{"summary": "CSV export is published to staff"}), "its check has not passed")
	turn.say("(quiet)")
	turn = woken(desktop.claude, "its check has passed")
	var tasks []ops.Task
	desktop.Must(desktop.JSON(&tasks, "tasks", "lead"))
	turn.do(fleettest.Call("Read", with{"file_path": filepath.Join(tasks[0].Worktree, "api.txt")}), "api works")
	turn.do(tool("close", with{"summary": "CSV export is published to staff"}), "csv  closed", "finding: docs could say more")
	turn.say("CSV export is merged and published to staff. Review noted that each part could say more.")
	desktop.AwaitOutput("merged and published", "chat", "--history")

	// The laptop comes back, and its old lead does not.
	laptop.Start()
	calls := len(laptop.codex.Requests())
	for _, args := range [][]string{{"chat", "--history"}, {"orders"}, {"needs"}} {
		laptop.AwaitOutput(desktop.Fleet(args...), args...)
	}
	laptop.AwaitOutput("idle on desktop", "lead", "status")
	if len(laptop.codex.Requests()) > calls {
		t.Error("the old lead was woken by what it had missed")
	}
	chat := laptop.person("", "chat", "--history")
	laptop.person("", "orders")
	if checklist := desktop.person("", "checklist"); strings.Count(checklist, " landed ") != 3 {
		t.Errorf("want each item linked to its change:\n%s", checklist)
	}
	var status ops.Lead
	if laptop.Must(laptop.JSON(&status, "lead", "status")); status.Machine != "desktop" || status.Epoch != 2 || status.State == state.Failed || len(status.WaitsOnYou) > 0 {
		t.Errorf("the lead is %+v", status)
	}
	if published, _ := os.ReadFile(filepath.Join(desktop.Dir, "published")); string(published) != "16 api works\n" || strings.Contains(chat, "(quiet)") {
		t.Errorf("it published %q, and the chat is:\n%s", published, chat)
	}
	if commits := desktop.Shell("git -C shop rev-list --count origin/main"); commits != "4" {
		t.Errorf("main has %s commits, and not the first and one for each worker", commits)
	}
	for _, event := range []string{"Agent api (finished, ready)", "Agent api: its change has landed", "The person says: 1 rec", "Gated command"} {
		if count := strings.Count(turn.request.Text, event); count != 1 {
			t.Errorf("the lead was told %q %d times", event, count)
		}
	}
	for _, request := range append(desktop.claude.Requests(), desktop.codex.Requests()...) {
		if request.Contains(token) {
			t.Error("a model was sent the secret")
		}
	}
	if files := append(testbin.FilesHolding(laptop.Dir, token), testbin.FilesHolding(desktop.Dir, token)...); len(files) > 0 {
		t.Errorf("the secret is in %v", files)
	}
}
