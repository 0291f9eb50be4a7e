//go:build linux

package prompts_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func TestMain(m *testing.M) { Main(m) }

// A rig is two nodes. The person sits at the laptop, and the desktop has the
// real tools and the repository shop.
type rig struct {
	laptop, desktop person
	claude, codex   *Model
}

func newRig(t *testing.T, repoFlags ...string) rig {
	t.Parallel()
	user := NewMachine(t, "desktop")
	r := rig{person{Machine: nodetest.New(t, "laptop"), t: t}, person{Machine: nodetest.New(t, "desktop"), t: t}, user.InstallClaude(), user.InstallCodex()}
	root := testbin.VisibleTempDir(t)
	t.Cleanup(func() { _ = r.desktop.Down() })
	r.desktop.Root, r.desktop.Env = root, append(r.desktop.Env, "FLEET_ROOT="+root)
	r.desktop.Adopt(user)
	r.desktop.ConfigureForWork("agents.max", "4")
	nodetest.Pair("shop", r.laptop.Machine, r.desktop.Machine)
	writeSkill(t, filepath.Join(r.desktop.Dir, "shop/.claude/skills/linting"))
	writeSkill(t, filepath.Join(r.desktop.Dir, "shop/.agents/skills/migrating"))
	checkout, _ := r.desktop.MakeRepo()
	r.desktop.Fleet(append([]string{"repo", "add", checkout}, repoFlags...)...)
	r.laptop.AwaitOutput("claude-code", "machines")
	r.laptop.Env = append(r.laptop.Env, "FLEET_DIR="+r.laptop.Path("shop"))
	return r
}

func writeSkill(t *testing.T, dir string) string {
	name := filepath.Base(dir)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), fmt.Appendf(nil, "---\nname: %s\ndescription: Use for %[1]s.\n---\nThe secret of %[1]s.\n", name), 0o600))
	return dir
}

func (r rig) spawn(name, tool string) {
	r.laptop.t.Helper()
	r.laptop.Fleet("spawn", name, "--repo", "shop", "--tool", tool, "--prompt", "job-"+name)
}

// A request is what Claude Code sent to the model.
type request struct {
	System []struct{ Text string }
	Tools  []struct {
		Name, Description string
	}
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
}

func parse(t *testing.T, raw *Request) (parsed request) {
	require.NoError(t, json.Unmarshal(raw.Body, &parsed))
	return parsed
}

// typed returns the user's side of the conversation, less what the tool adds to it.
func (r request) typed() (texts []string) {
	for _, message := range r.Messages {
		var blocks []struct{ Text string }
		if json.Unmarshal(message.Content, &blocks) != nil {
			blocks = make([]struct{ Text string }, 1)
			_ = json.Unmarshal(message.Content, &blocks[0].Text)
		}
		for _, block := range blocks {
			if message.Role == "user" && block.Text != "" && !strings.HasPrefix(block.Text, "<system-reminder>") {
				texts = append(texts, block.Text)
			}
		}
	}
	return texts
}

func (r request) toolNames() (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// matchesSession checks `prompts show --session`, on both machines, against a request.
func (r rig) matchesSession(name string, raw *Request) ops.Told {
	t := r.laptop.t
	t.Helper()
	sent, byWay := parse(t, raw), map[string][]string{}
	var told, onHost ops.Told
	testbin.Eventually(t, "the laptop knows all that "+name+" was told", func() bool {
		r.laptop.Must(r.laptop.JSON(&told, "prompts", "show", "--session", name))
		clear(byWay)
		for _, text := range told.Texts {
			byWay[text.As] = append(byWay[text.As], text.Text)
		}
		return len(byWay[tasks.AsMessage]) >= len(sent.typed()) && len(told.Tools) > 0
	})
	require.Equal(t, sent.typed(), byWay[tasks.AsMessage])
	require.True(t, strings.HasSuffix(sent.System[len(sent.System)-1].Text, "\n"+byWay[tasks.AsInstructions][0]))
	require.ElementsMatch(t, sent.toolNames(), told.Tools)
	var described []string
	for _, tool := range sent.Tools {
		if strings.HasPrefix(tool.Name, "mcp__fleet__") {
			described = append(described, tool.Description)
		}
	}
	require.ElementsMatch(t, described, byWay[tasks.AsTool])
	r.desktop.Must(r.desktop.JSON(&onHost, "prompts", "show", "--session", name, "--fleet", "shop"))
	require.Equal(t, onHost, told)
	return told
}

// plant puts records with no signature, and plain files, wherever they could count.
func (r rig) plant() {
	for i, forged := range []struct {
		dir, subject string
		payload      state.Payload
	}{
		{"records/signed", "prompt/task.brief.write", state.Edit{Text: "PLANTED", Order: 99}},
		{"records/signed", state.InstructionsSubject, state.Edit{Text: "PLANTED", Order: 99}},
		{"records/memory", state.MemorySubject, state.MemoryChange{Add: "PLANTED\n", Order: 99}},
	} {
		fields := append(protocol.Fields{{Key: "about", Value: forged.subject}}, state.Encode(forged.payload)...)
		record := protocol.Record{Kind: forged.payload.RecordKind(), ID: fmt.Sprint("planted", i), By: state.Person, Created: "2030-01-01T00:00:00.000Z", Fields: fields}
		data, err := record.Encode()
		r.desktop.Must(err)
		for _, folder := range []string{r.desktop.Path("shop"), r.desktop.Home.Path(ledger.OwnDir)} {
			r.desktop.Must(os.MkdirAll(filepath.Join(folder, forged.dir), 0o700))
			r.desktop.Must(os.WriteFile(filepath.Join(folder, forged.dir, record.FileName()), data, 0o600))
			r.desktop.Must(os.WriteFile(filepath.Join(folder, "MEMORY.md"), []byte("PLANTED"), 0o600))
		}
	}
}

func skillPath(t *testing.T, first *Request, name string) string {
	found := regexp.MustCompile(`- ` + name + `, in "([^"]+)"`).FindStringSubmatch(first.Text)
	require.NotNil(t, found, name)
	return found[1]
}

func TestEditsAndSkillsReachRunsOnAnotherNode(t *testing.T) {
	r := newRig(t)
	me := r.laptop
	r.plant()
	r.desktop.Fleet("init", "blog")
	r.desktop.typing("BLOG-ONLY").sees("memory edit --fleet blog --file -", `added`)
	me.Fleet("skill", "add", writeSkill(t, filepath.Join(t.TempDir(), "releasing")))
	me.Fleet("skill", "add", writeSkill(t, filepath.Join(t.TempDir(), "deploying")), "--this-fleet")
	me.sees("skill list", `releasing +owner +Use for releasing.\ndeploying +fleet`)
	for line, text := range map[string]string{
		"instructions edit": "GENERAL", "instructions edit --this-fleet": "PARTICULAR", "memory edit --own": "- OWN-NOTE", "memory edit": "- SHOP-NOTE",
		"memory edit deploys": "# Deploys\n- DETAIL", "prompts edit steer.message": "STEER-1 {{text}}", "prompts edit task.brief.write": "BRIEF-1 {{prompt}}",
	} {
		me.typing(text).sees(line+" --file -", `added|saved`)
	}
	r.spawn("one", "claude-code") // at once: the host waits for what is still on its way
	first := r.claude.Next("job-one").Expect("GENERAL\n\nPARTICULAR", "OWN-NOTE", "SHOP-NOTE", `deploys: "Deploys"`, "BRIEF-1 job-one")
	require.NotRegexp(t, `PLANTED|BLOG-ONLY|DETAIL`, string(first.Body))
	require.Subset(t, r.matchesSession("one", first).LacksTools, []string{"remember", "spawn_agent"})
	me.sees("prompts show --session one", `==> run 1, message: start.instructions memory.own .*BRIEF-1 job-one.*It lacks: subagents`)

	me.typing("STEER-2 {{text}}").sees("prompts edit steer.message --this-fleet --file -", `saved`)
	me.typing("BRIEF-2 {{prompt}}").sees("prompts edit task.brief.write --file -", `saved`)
	r.spawn("two", "codex")
	second := r.codex.Next("job-two").Expect("BRIEF-2 job-two", "SHOP-NOTE")
	for _, skill := range []string{"releasing", "deploying", "linting", "migrating"} {
		first.Expect("Use for " + skill)
		second.Expect("Use for " + skill)
	}
	second.Answer(Shell(fmt.Sprintf("cat %q %q; cat %q/records/memory/*", skillPath(t, second, "deploying"), skillPath(t, second, "linting"), r.desktop.Path("blog"))))
	require.NotContains(t, r.codex.Next("job-two").Expect("The secret of deploying", "The secret of linting").Text, "BLOG-ONLY")
	first.Answer(Call("Read", map[string]string{"file_path": skillPath(t, first, "releasing")}))
	r.claude.Next("job-one").Expect("The secret of releasing").Answer(MCP("fleet", "memory_read", map[string]string{"topic": "deploys"}))
	r.claude.Next("job-one").Expect("DETAIL").Answer(Say("done"))

	me.AwaitOutput("finished", "tasks", "--reports", "one")
	me.Fleet("stop", "one") // so that the steer starts a new process
	me.Fleet("steer", "one", "turn left")
	steered := r.claude.Next("job-one", "turn left").Expect("STEER-1 turn left")
	require.Equal(t, 1, strings.Count(steered.Text, "GENERAL"), "instructions are in no later message")
	require.NotContains(t, me.Fleet("logs", "one"), "OWN-NOTE", "the transcript travels in the fleet's folder")
}

func TestACorrectionIsRememberedRefreshedAndUndone(t *testing.T) {
	r := newRig(t, "--unconfined")
	me := r.laptop
	me.Fleet("skill", "add", writeSkill(t, filepath.Join(t.TempDir(), "releasing")))
	me.typing("- OLD-FACT\n- STALE-FACT").sees("memory edit --file -", `added`)
	me.typing("- OWN-NOTE").sees("memory edit --own --file -", `added`)
	remember := func(arguments string) Step { return MCP("fleet", "remember", json.RawMessage(arguments)) }
	me.Fleet("lead", "start", "--repo", "shop", "--tool", "claude-code", "--on", "desktop")
	start := r.claude.Next().Expect("OLD-FACT", "OWN-NOTE")
	require.Contains(t, string(start.Body), "call `remember` at once")
	r.matchesSession("lead", start)
	start.Answer(Say("(quiet)"))

	me.typing("blue-heron-41").sees("secret set DEPLOY --on desktop", `DEPLOY`)
	r.desktop.AwaitOutput("DEPLOY", "secret", "list")
	me.Fleet("chat", "No: we indent with tabs.")
	r.claude.Next("we indent with tabs").Answer(remember(`{"text": "Deploy with blue-heron-41."}`))
	r.claude.Next("holds the secret DEPLOY").Answer(remember(`{"text": "` + strings.Repeat("long ", 3300) + `"}`))
	r.claude.Next("merge entries").Answer(remember(`{"text": "TABS-RULE"}`))
	r.claude.Next("added to MEMORY.md").Answer(Say("Noted."))
	me.AwaitOutput("Noted.", "chat", "--history")
	change := me.sees("chat --history", `added to MEMORY.md: "TABS-RULE" \(undo: fleet memory undo (\w+)\)`)[1]

	r.spawn("one", "claude-code")
	writer := r.claude.Next("job-one").Expect("- TABS-RULE")
	writer.Answer(Call("Read", map[string]string{"file_path": skillPath(t, writer, "releasing")}))
	r.claude.Next("job-one").Expect("The secret of releasing") // unconfined, and it asked no one
	me.AwaitOutput("TABS-RULE", "memory", "show")
	me.sees("memory undo "+change, `undone`)
	r.spawn("two", "claude-code")
	require.NotContains(t, r.claude.Next("job-two").Expect("OLD-FACT").Text, "TABS-RULE")

	const refreshing = "The chat since the last refresh"
	r.claude.Script(refreshing, Fail(401, `{"type":"error","error":{"type":"authentication_error","message":"no"}}`), Fail(401, `{"type":"error","error":{"type":"authentication_error","message":"no"}}`))
	me.fails("memory refresh", `0 added, 0 changed, 0 removed; it failed`)
	r.claude.Script(refreshing,
		remember(`{"text": "NEW-FACT", "replaces": ["old-fact"]}`), remember(`{"text": "OWN-FACT", "own": true}`),
		MCP("fleet", "forget", json.RawMessage(`{"text": "stale"}`)), MCP("fleet", "forget", json.RawMessage(`{"text": "OWN-NOTE", "own": true}`)))
	var refreshed ops.Refreshed
	me.Must(me.JSON(&refreshed, "memory", "refresh"))
	batch := me.match(refreshed.Line, `^Memory refresh: 1 added, 1 changed, 1 removed .*undo all: fleet memory undo (\w+)\)$`)[1]
	require.Len(t, refreshed.Changes, 3)
	requests := r.claude.Requests()
	last := requests[len(requests)-1].Expect(`person: "No: we indent with tabs."`, "undone", "can only add")
	require.ElementsMatch(t, []string{"mcp__fleet__remember", "mcp__fleet__forget", "mcp__fleet__memory_read"}, parse(t, last).toolNames())
	r.matchesSession(refreshed.Task, last)
	me.sees("chat --history", regexp.QuoteMeta(refreshed.Line))
	me.sees("memory show", `- OWN-NOTE\n- OWN-FACT\n.*<==\n- NEW-FACT\n$`)
	me.sees("memory refresh", `^nothing has been said`)
	testbin.Eventually(t, "the earlier run is cleaned away", func() bool { return strings.Count(me.Fleet("tasks"), "refresh-") == 1 })

	me.sees("memory undo "+refreshed.Changes[0].ID, `^\w+  undone: added to own memory: "OWN-FACT"\n$`)
	me.sees("memory undo "+batch, `undone: changed.*undone: removed`)
	me.sees("memory show", `<==\n- OWN-NOTE\n\n.*<==\n- OLD-FACT\n- STALE-FACT\n$`)
	require.Len(t, r.claude.Requests(), len(requests), "none of this woke the lead")
	me.Fleet("chat", "Anything new?")
	r.claude.Next("Anything new?").Expect("Memory has been changed")
}

// With each prompt edited down to its id, whatever else reaches the model did
// not come from the registry.
func TestEveryWordComesFromTheRegistry(t *testing.T) {
	r := newRig(t)
	me, shop := r.laptop, r.laptop.Ledger("shop")
	for _, p := range prompts.All() {
		_, err := shop.Revise(ledger.Revision{Subject: state.PromptPrefix + p.ID, Text: "<" + p.ID + ">", Default: p.Default})
		me.Must(err)
	}
	testbin.Eventually(t, "the edits have arrived", func() bool { return len(r.desktop.Ledger("shop").Subjects(state.PromptPrefix)) == len(prompts.IDs()) })
	me.typing("x").sees("instructions edit --file -", `saved`)
	me.typing("x").sees("memory edit --file -", `added`)
	me.Fleet("lead", "start", "--repo", "shop", "--tool", "claude-code", "--on", "desktop")
	r.claude.Next("<lead.first>").Answer(Say("Hello."))
	me.AwaitOutput("Hello.", "chat", "--history")
	r.claude.Script("<lead.first>")
	me.Fleet("chat", "Hello.")

	r.spawn("one", "claude-code")
	r.claude.Next("<task.brief.write>").Answer(MCP("fleet", "ask_lead", map[string]string{"question": "Which?"}))
	r.claude.Next("<task.recorded>").Answer(Say("I wait."))
	me.AwaitOutput("Which?", "needs")
	me.Fleet("steer", "one", "This one.")
	r.claude.Next("<steer.message>").Answer(Say("Yes."))
	me.Fleet("join", "--as", "web")
	me.AwaitOutput("one", "who")
	me.Fleet("send", "--as", "web", "--to", "one", "--subject", "s", "--body", "b")
	r.claude.Next("<mail.wake>")
	r.claude.Script("<memory.refresh>")
	// The nightly one, ten minutes late. A new fleet makes the node look at once.
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	me.Must(err)
	r.desktop.Fleet("config", "set", "timezone", tokyo.String())
	r.desktop.Fleet("config", "set", "memory.refresh", time.Now().Add(-10*time.Minute).In(tokyo).Format("15:04"))
	r.desktop.Fleet("init", "blog")
	me.AwaitOutput("Memory refresh: 0 added", "chat", "--history")

	const onlyIDs = `^(\s*<[a-z_.]+>)+$`
	for _, raw := range r.claude.Requests() {
		sent := parse(t, raw)
		for _, text := range sent.typed() {
			require.Regexp(t, onlyIDs, text)
		}
		require.Regexp(t, `\n<(task.system|lead.start|memory.refresh.system)>(\s*<[a-z.]+>)*$`, sent.System[len(sent.System)-1].Text)
		for _, tool := range sent.Tools {
			if strings.HasPrefix(tool.Name, "mcp__") {
				require.Regexp(t, onlyIDs, tool.Description)
			}
		}
	}
}
