//go:build unix

package top_test

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/top/tty"
)

// A rig is two machines with the fleet shop. The person sits at desk.
type rig struct {
	screen
	desk, server nodetest.Machine
}

func TestAPersonRunsAFleetFromTheTerminal(t *testing.T) {
	t.Parallel()
	desk, server := host(t, "desk"), host(t, "server")
	nodetest.Pair("shop", desk, server)
	_, remote := desk.MakeRepo()
	server.Shell("git clone -q " + remote + " shop")
	server.AwaitOutput("shop", "fleets")
	for _, m := range []nodetest.Machine{desk, server} {
		m.Fleet("repo", "add", filepath.Join(m.Dir, "shop"), "--unconfined")
	}
	desk.AwaitOutput("server: ", "machines")
	terminal := open(t, desk, color.Black)
	terminal.shows("fleet shop .* 2 machines", "Needs you  nothing", "Agents  none", "Train  empty")
	for _, step := range []struct {
		name string
		run  func(rig)
	}{
		{"steering", rig.steering}, {"answering", rig.answering}, {"a long plan", rig.longPlan}, {"hostile text", rig.hostileText},
		{"the train", rig.train}, {"the lead", rig.lead}, {"the window", rig.window},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(rig{screen{terminal.Terminal, t}, desk.For(t), server.For(t)}) }) {
			return
		}
	}
	terminal.Type("q")
	require.NoError(t, terminal.Wait())
	require.Equal(t, "false", terminal.Look(func(e *vt.Emulator) string { return fmt.Sprint(e.IsAltScreen()) }))
}

func (r rig) spawn(name, on, prompt string) {
	r.desk.Fleet("spawn", name, "--repo", "shop", "--on", on, "--prompt", prompt)
}

func (r rig) steering() {
	for _, on := range []string{"desk", "server"} {
		gate := filepath.Join(r.desk.Dir, on+".gate")
		r.spawn("at-"+on, on, "@gate "+gate+"\n@say through the gate\n@gate never")
		r.choose("at-"+on, "at-"+on+" +running .* "+on+" +12%")
		r.shows("tool +shell gate")
		require.NoError(r.t, os.WriteFile(gate, nil, 0o600))
		r.shows("agent +through the gate")
	}

	const pasted = "first line\n\tsecond, after a tab: 日本語"
	r.Type("s")
	r.Paste(pasted)
	r.Type(tty.Escape, "s") // the draft is kept
	r.shows("Steer at-server", "┃ first line", "second, after a tab")
	r.does(tty.Enter, "sent to at-server")
	r.shows("steer queued +first line second", "w withdraw")
	r.does("w", `\w+ +withdrawn`)
	r.shows("steer withdrawn +first line")
	var steers []ops.Steer
	r.desk.Must(r.desk.JSON(&steers, "steers", "at-server"))
	require.Equal(r.t, pasted, steers[0].Text)

	r.does("S@say changing course\n@gate never"+tty.Enter, "sent to at-server")
	r.shows("agent +changing course", "steer acknowledged", "x stop")
	r.Type("x")
	r.shows("Stop at-server\\?")
	r.does("y", "at-server: ")
	r.shows("^› at-server +stopped", "r resume")
	r.does("r", "at-server: ")
	r.lacks("r resume")
}

func (r rig) answering() {
	r.spawn("asker", "server", "@ask question Which colour?\n@ask question Which shade?\n@ask permission Bash: make clean\n@ask permission Bash: rm -r data\n@gate never")
	r.choose("Which colour", "asker +question")
	r.shows("1 red", "2 blue")
	r.does("2", "answered asker")
	r.choose("Which shade", "asker +question")
	r.does(tty.Enter+"a pale one"+tty.Enter, "answered asker")
	r.choose("make clean", "asker +permission")
	r.does("y", "answered asker")
	r.choose("rm -r data", "asker +permission")
	r.does("nkeep the data"+tty.Enter, "answered asker")
	r.desk.AwaitOutput("Allow:false", "logs", "asker")
	require.Regexp(r.t, `(?s)answered [^\n]*blue.*answered [^\n]*a pale one.*answered \{Allow:true.*answered \{Allow:false[^\n]*keep the data`, r.desk.Fleet("logs", "asker"))
}

func (r rig) longPlan() {
	r.spawn("planner", "desk", "@ask plan The plan: "+strings.Repeat("one more step; ", 150)+"and drop the database\n@gate never")
	r.choose("The plan", "planner +plan")
	r.Type("y")
	r.shows("read it to the end first", "esc back")
	r.Type("y")
	r.shows("drop the")
	require.Contains(r.t, r.desk.Fleet("needs"), "planner")
	r.does("y", "answered planner")
	r.desk.AwaitOutput("Allow:true", "logs", "planner")
}

func (r rig) hostileText() {
	r.spawn("vandal", "desk", "@gate never")
	r.choose("vandal", "vandal +running")
	r.shows("shell gate never")
	// A node drops most of these from what it records, but the screen must not rely on that.
	r.desk.Shell(`printf 'a\033]0;pwned\007b\033[2Jc\302\233d\342\200\256e\rf\n' >>"$(echo home/tasks/shop/vandal.*)/transcript.log"`)
	r.shows(`a\\x1b\]0;pwned\\ab\\x1b\[2Jc\\u009bd\\u202ee\\rf`)
	card := "name: guest\nstatus: busy\nmachine: \"m\\u001b]0;pwned\\u0007\"\ntask: \"t\\u001b]52;c;cHduZWQ=\\u0007\"\n"
	require.NoError(r.t, os.WriteFile(r.desk.Path("shop/agents/guest.yml"), []byte(card), 0o644))
	r.choose("guest", "guest ")
	r.shows(`t\\x1b\]52;c;`, "its own terminal")
	for _, sequence := range []string{"\x1b]0;pwned", "\x1b]52", "\u009b", "\u202e"} {
		require.NotContains(r.t, r.Raw(), sequence)
	}
}

func (r rig) train() {
	r.desk.Shell("cd shop && git checkout -qb csv && echo a >a && git add . && git commit -qm csv && git push -q origin csv && git checkout -q main")
	r.desk.Fleet("train", "add", "csv", "--repo", "shop")
	r.choose("no check", "train +blocked train")
	r.shows("nothing can land in shop", "^  csv +blocked")
	r.choose("csv", "csv +blocked")
	r.does("h", "csv: held")
	r.shows("^› csv +held", "h release")
	r.does("h", "csv: ")
	r.shows("^› csv +blocked")
}

func (r rig) lead() {
	r.desk.Shell("echo 'a long passphrase' | fleet key create")
	r.desk.Fleet("lead", "start", "--repo", "shop")
	r.Type(tty.Escape, "c", "hello\n@say at your service", tty.Enter)
	r.shows(`^ you .*\n +hello\n +@say at your service`, `^ lead .*\n +at your service`)
	r.Paste("do this\n" + `@call request_secret {"name":"DEPLOY_KEY","reason":"to ship"}`)
	r.Type(tty.Enter)
	r.shows("DEPLOY_KEY on desk: wanted")
	r.Type(tty.Escape)
	r.choose("DEPLOY_KEY", "lead +secret")
	r.Type(tty.Enter)
	r.Paste("hush-1\n\thush-2\n")
	r.shows("•••")
	r.does(tty.Enter, "DEPLOY_KEY on desk: set")

	r.desk.Fleet("chat", "do this\n"+`@call gated_run {"command":"cp \"$DEPLOY_KEY_FILE\" shipped","class":"credential","reason":"to ship","dir":"~","secret_files":["DEPLOY_KEY"]}`)
	r.choose("shipped", "lead +approval")
	r.Type(tty.Enter)
	r.shows("command: +cp", "enter the approval key's passphrase")
	r.Type("wrong", tty.Enter)
	r.shows("that is not the approval key's passphrase")
	require.NoFileExists(r.t, filepath.Join(r.desk.Dir, "shipped"))
	r.does("a long passphrase"+tty.Enter, "(running|succeeded) on desk")
	r.desk.AwaitFile("../shipped", "hush-1\n\thush-2\n")
	require.NotContains(r.t, r.Raw(), "hush")
	require.NotContains(r.t, r.Raw(), "long passphrase")

	r.desk.Fleet("chat", "do this\n"+`@call gated_run {"command":"touch regretted","class":"irreversible","reason":"why not","dir":"~"}`)
	r.choose("regretted", "lead +approval")
	r.does("nnot today"+tty.Enter, "denied")
	require.NotContains(r.t, r.desk.Fleet("needs"), "regretted")
	r.Type(tty.Escape, "c")
	r.shows(`^ fleet .*\[no longer waits\].*\n.*asks to run.*\n +command: +touch regretted`)
	r.lacks("fleet approve")
	r.Type(tty.Escape)
	r.shows("q quit")
}

func (r rig) window() {
	r.spawn("talker", "desk", "@sh seq 1001 1100\n@ask question Is it done?")
	r.desk.Fleet("init", "docs")
	r.desk.AwaitOutput("desk: ", "machines", "--fleet", "docs")
	r.desk.Fleet("spawn", "writer", "--fleet", "docs", "--repo", "shop", "--on", "desk", "--prompt", "@ask question Which title?")
	r.Type(tty.Escape, "g")
	r.shows("^› train", "^  talker +question", "^  docs/writer +question", `\d–\d of \d`, "f fleet")
	require.NoError(r.t, r.Resize(160, 45))
	r.shows("Needs you  3 .*│─ train", "^  vandal ", "^  csv ", `\A(.*\n){44}.*q quit`)
	require.NoError(r.t, r.Resize(30, 8))
	r.shows("needs a window")
	require.NoError(r.t, r.Resize(80, 24))

	r.choose("Which title", "docs/writer")
	r.does("1", "answered writer")
	r.desk.AwaitOutput("red", "logs", "writer", "--fleet", "docs")
	r.choose("talker", "talker +question")
	r.Type("j", "o")
	r.shows("1100", "esc back")
	r.Type("g")
	r.shows("1001", "paused")
	r.Type(tty.Escape, tty.Escape, "f")
	r.shows("fleet docs", "^[› ] shop/talker +question", "^[› ] writer ")
}
