//go:build unix

package prompts_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
)

// A person types commands at one machine.
type person struct {
	nodetest.Machine
	t     *testing.T
	stdin string
	env   []string
}

func newPerson(t *testing.T) person {
	t.Parallel()
	p := person{Machine: nodetest.Started(t, "laptop"), t: t}
	p.Env = append(p.Env, "TMPDIR="+t.TempDir())
	p.Fleet("init", "shop")
	return p
}

func (p person) typing(text string) person { p.stdin = text; return p }

func (p person) with(pair string) person { p.env = append(slices.Clone(p.env), pair); return p }

// editing gives the person an editor that runs a script on the file, $1.
func (p person) editing(script string) person {
	path := filepath.Join(p.t.TempDir(), "my editor")
	p.Must(os.WriteFile(path, []byte(script+"\n"), 0o600))
	return p.with("EDITOR=sh '" + path + "'")
}

// try returns both streams of a command, the errors first.
func (p person) try(line string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := p.Command(strings.Fields(line)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = slices.Concat(cmd.Env, p.env), strings.NewReader(p.stdin), &stdout, &stderr
	err := cmd.Run()
	return stderr.String() + stdout.String(), err
}

// sees runs a command that must succeed, and print what the pattern matches.
func (p person) sees(line, pattern string) []string {
	p.t.Helper()
	output, err := p.try(line)
	require.NoError(p.t, err, output)
	return p.match(output, pattern)
}

func (p person) fails(line, pattern string) []string {
	p.t.Helper()
	output, err := p.try(line)
	require.Error(p.t, err, output)
	return p.match(output, pattern)
}

func (p person) match(output, pattern string) []string {
	p.t.Helper()
	found := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(output)
	require.NotNil(p.t, found, "no match for %s in:\n%s", pattern, output)
	return found
}

func TestEditingAPrompt(t *testing.T) {
	p := newPerson(t)
	p.sees("prompts list", `\nsteer.message +default +A steer`)
	p.fails("prompts show steer.mesage", `did you mean steer.message\?`)
	p.fails("prompts edit steer.message", `give the text with --file`)

	p.editing(`echo 'Be quick.' >>"$1"`).sees("prompts edit steer.message", `\+Be quick.\nSave\? \[Y/n\] \nsteer.message: saved for all your fleets`)
	p.editing(`true`).sees("prompts edit steer.message", `^steer.message: nothing changed\n$`)
	kept := p.editing(`echo 'Be slow.' >>"$1"`).typing("n\n").fails("prompts edit steer.message", `not saved; your text is in (\S+),`)[1]
	p.editing(`exit 3`).fails("prompts edit steer.message", `the editor .* failed \(exit status 3\), so nothing was saved: set \$VISUAL or \$EDITOR\n$`)
	p.editing(`: >"$1"`).fails("prompts edit steer.message", `cannot be empty`)
	p.sees("prompts diff", `^steer.message, edited for all your fleets:\n--- default\n.*\+Be quick.\n$`)

	p.editing(`exit 1`).with("VISUAL=cp "+kept).typing("Y\r\n").sees("prompts edit steer.message --this-fleet", `saved for this fleet`)
	p.sees("prompts show steer.message", `Be quick.\nBe slow.\n$`)
	p.sees("prompts show steer.message --default", `\{\{text\}\}\n$`)
	p.Fleet("init", "blog")
	p.sees("prompts show steer.message --fleet blog", `Be quick.\n$`)
	p.fails("prompts reset steer.message --this-fleet", `give --fleet`)
	p.sees("prompts reset steer.message --fleet shop", `this fleet has its own.*reset for all`)
	p.sees("prompts list --fleet shop", `\nsteer.message +fleet `)
	p.sees("prompts reset steer.message --fleet shop --this-fleet", `reset for this fleet`)
	p.sees("prompts diff --fleet shop --json", `^\[\]\n$`)

	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Café {{promt}}\r\n" + strings.Repeat("x", 3000) + "\r\n")
	const warnings = `\{\{prompt\}\} is missing.*\{\{promt\}\} is unknown.*"Do not push or merge" is gone; code still enforces it.*it has 3015 characters`
	p.typing(saved).sees("prompts edit task.brief.write --file - --dry-run", warnings+`.*\+Café.*not saved`)
	p.sees("prompts list", `\ntask.brief.write +default`)
	p.typing(saved).sees("prompts edit task.brief.write --file -", warnings+`.*saved`)
	p.sees("prompts show task.brief.write", `^Café \{\{promt\}\}\nx+\n$`)
	p.typing("Go on.").sees("prompts edit task.resume --file -", `is gone, and no code enforces it`)
	p.typing("caf\xe9").fails("prompts edit task.resume --file -", `not text`)

	for _, agent := range []string{"CLAUDE_CODE_SESSION_ID=abc", "FLEET_SUPERVISED=1"} {
		for _, line := range []string{"prompts edit task.resume --file -", "prompts reset task.resume", "instructions edit --file -", "memory edit --own --file -", "memory undo", "skill add ."} {
			p.with(agent).typing("x").fails(line, `only a person`)
		}
	}
}

func TestADefaultThatChangesOrRetiresUnderAnEdit(t *testing.T) {
	p := newPerson(t)
	own, err := p.Ledger("shop").Own()
	p.Must(err)
	// As an older fleet would have signed it.
	editedEarlier := func(id, oldDefault, text string) {
		_, err := own.Revise(ledger.Revision{Subject: state.PromptPrefix + id, Default: oldDefault, Text: text})
		p.Must(err)
	}
	const id = "task.paths"
	now := prompts.Set{}.Text(id)
	old := strings.Replace(now, "others", "colleagues", 1)
	mine := "Please. " + old
	for take, want := range map[string]string{"merged": "Please. " + now, "mine": mine, "new": now} {
		editedEarlier(id, old, mine)
		p.sees("prompts list", `\ntask.paths +owner \[default changed\]`)
		p.sees("prompts show "+id, `default changed.*colleagues`)
		p.sees("prompts diff "+id, `--- old default\n\+\+\+ mine\n.*\+Please.*--- old default\n\+\+\+ new default\n.*\+Keep to these paths, as others`)
		p.sees("prompts edit "+id+" --take "+take, `saved|reset`)
		p.sees("prompts show "+id, `^`+regexp.QuoteMeta(want)+`\n$`)

		editedEarlier(id, old, mine)
		p.editing(`true`).typing(take+"\n").sees("prompts edit "+id, `\+\+\+ mine.*\+\+\+ new default.*merged, mine or new\?.*Save\?`)
		p.sees("prompts show "+id, `^`+regexp.QuoteMeta(want)+`\n$`)
	}
	editedEarlier(id, old, strings.Replace(old, "colleagues", "robots", 1))
	p.fails("prompts edit "+id+" --take merged", `changed the same words`)
	p.editing(`true`).typing("\nn\n").fails("prompts edit "+id, `\+<<<<<<< mine\n.*robots.*=======.*others.*warning: the marks of a conflict.*not saved`)

	editedEarlier("task.farewell", "Goodbye.", "Farewell.")
	p.sees("prompts list", `\ntask.farewell +owner \[retired\]`)
	p.sees("prompts show task.farewell", `retired.*\nFarewell.\n$`)
	p.typing("Adieu.").fails("prompts edit task.farewell --file -", `no longer sent`)
	p.sees("prompts reset task.farewell", `reset`)
	p.fails("prompts show task.farewell", `no prompt`)
}

func TestEditsReachWhatNeedsNoNode(t *testing.T) {
	p := newPerson(t)
	p.typing("Particular.").sees("instructions edit --this-fleet --file -", `^instructions: saved for this fleet`)
	p.editing(`printf 'General.%0493d' 0 >"$1"`).sees("instructions edit", `warning: they have 501 characters.*Save\?.*saved for all`)
	p.sees("instructions show", `all your fleets <==\nGeneral.0+\n\n==> for this fleet <==\nParticular.\n$`)
	p.sees("instructions show --this-fleet", `^Particular.\n$`)
	for id, text := range map[string]string{"brief.worker": "Hello, {{worker}}.", "letter.handoff": "Over to you: {{path}}", "skill.main": "My skill."} {
		p.typing(text).sees("prompts edit --file - "+id, `saved`)
	}
	p.Must(p.Down())
	p.Fleet("join", "--as", "orch", "--orchestrator")
	p.Fleet("join", "--as", "web")
	p.sees("brief --as orch --worker api", `General.0+\n\nParticular.\n\nHello, api.\n$`)
	p.Fleet("handoff", "--as", "orch", "--to", "web", "--topic", "x", "--goal", "y")
	p.sees("inbox --as web", `> Over to you: context/`)
	p.Fleet("skill", "install")
	installed, err := os.ReadFile(filepath.Join(p.Dir, ".agents/skills/fleet/SKILL.md"))
	p.Must(err)
	require.Equal(t, "My skill.\n", string(installed))
	p.editing(`: >"$1"`).sees("instructions edit", `reset for all`)
	p.sees("brief --as orch --worker api", `:\n\nParticular.\n\nHello`)
}

func TestEditingMemory(t *testing.T) {
	p := newPerson(t)
	p.sees("memory show", `^nothing is remembered yet\n$`)
	p.fails("memory undo", `no change to undo`)
	p.typing("\ufeff# Style\r\n- tabs\r\n- short names\r\n").sees("memory edit --file -", `added to MEMORY.md`)
	p.typing("- Tuesdays").sees("memory edit Deploys.md --file -", `added to deploys.md`)
	p.typing("- Call me Sam.").sees("memory edit --own --file -", `added to own memory`)
	p.sees("memory show", `^==> own memory, 14 of 16000 characters <==\n- Call me Sam.\n\n==> MEMORY.md, 28 of 16000 .*\n\n==> deploys.md, 10 of 32000 characters <==\n- Tuesdays\n$`)
	p.fails("memory show deplys", `did you mean deploys`)

	// Another change lands while the editor is open.
	edit := p.editing(`printf '# Style\n- tabs\n- short names\n- no globals\n' | fleet memory edit --file - >/dev/null; printf '# Style\n- spaces\n- short names\n' >"$1"`)
	changed := edit.sees("memory edit", `\+- spaces.*Save\?.*\n(\w{8})  changed in MEMORY.md: "tabs" to "spaces"`)[1]
	p.sees("memory show MEMORY.md", `^# Style\n- spaces\n- short names\n- no globals\n$`)
	for range 2 {
		p.sees("memory undo "+changed, `undone: changed|nothing changed`)
		p.sees("memory undo --key once", `undone: added to MEMORY.md: "no globals"`)
	}
	p.sees("memory show MEMORY.md", `^# Style\n- tabs\n- short names\n$`)
	p.sees("memory log", `person +added to own memory.*undone: changed in`)
	p.fails("memory undo zz", `0 changes`)

	p.Fleet("config", "set", "memory.cap.file", "40")
	p.editing(`echo '- a line that is too much' >>"$1"`).fails("memory edit", `over its cap of 40 .*merge entries.*your text is in`)
	p.with("SHOP_TOKEN=tok-31337-x").typing("tok-31337-x").fails("memory edit --file -", `holds the value of \$SHOP_TOKEN`)
	p.Must(os.WriteFile(p.Path("shop/MEMORY.md"), []byte("planted"), 0o600))
	p.sees("memory show", `MEMORY.md is not signed`)

	p.Fleet("init", "blog")
	var files []memory.File
	p.Must(p.JSON(&files, "memory", "show", "--fleet", "blog"))
	require.Equal(t, []memory.File{{Own: true, Text: "- Call me Sam.", Size: 14, Cap: 40}}, files)
	p.sees("memory show", `only what holds in all your fleets.*blog, shop.*Sam`)
	p.fails("memory undo", `give --fleet`)
	p.fails("memory refresh --fleet blog", `fleet lead start`)
}

func TestEditsMadeWhileMachinesAreApart(t *testing.T) {
	t.Parallel()
	machines := nodetest.Paired(t, "shop", "laptop", "desktop")
	laptop, desktop := person{Machine: machines[0], t: t}, person{Machine: machines[1], t: t}
	desktop.Must(desktop.Down())
	for _, p := range []person{laptop, desktop} {
		for _, line := range []string{"memory edit --own", "memory edit", "prompts edit task.continue"} {
			p.typing("from "+p.Name).sees(line+" --file -", `added|saved`)
		}
	}
	desktop.Start()
	var seen [2]ops.Prompt
	for i, p := range []person{laptop, desktop} {
		for _, other := range machines {
			p.AwaitOutput("from "+other.Name, "memory", "show", "--own")
			p.AwaitOutput("from "+other.Name, "memory", "show", "MEMORY.md")
		}
		p.AwaitOutput("[edited twice]", "prompts", "list")
		p.Must(p.JSON(&seen[i], "prompts", "show", "task.continue"))
	}
	require.Equal(t, seen[0], seen[1])
	require.ElementsMatch(t, []string{"from laptop", "from desktop"}, append(seen[0].Edits[0].Rivals, seen[0].Text))
	require.Equal(t, laptop.Fleet("memory", "show"), desktop.Fleet("memory", "show"))
	laptop.typing("settled").sees("prompts edit task.continue --file -", `saved`)
	desktop.AwaitOutput(`"contested":false,"text":"settled"`, "prompts", "show", "task.continue", "--json")
}

func TestAFleetWithAGuestHoldsNoMemory(t *testing.T) {
	p, guest := newPerson(t), nodetest.Started(t, "guest")
	p.typing("private").sees("memory edit --file -", `added`)
	p.fails("invite --guest", `holds .*memory`)
	p.Fleet("init", "bridge")
	guest.Fleet("pair", strings.TrimSpace(p.Fleet("invite", "--guest", "--fleet", "bridge")))
	for _, line := range []string{"memory edit", "instructions edit --this-fleet", "prompts edit task.continue --this-fleet"} {
		p.typing("private").fails(line+" --fleet bridge --file -", `shared with the guest`)
	}
	p.typing("private").sees("memory edit --own --fleet bridge --file -", `added`)
	require.Empty(t, p.Ledger("bridge").Subjects(""), "not even a notice")
}
