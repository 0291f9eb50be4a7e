//go:build unix

package manual_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/testbin"
)

// A scene is what a page takes for granted.
type scene struct {
	given  string // shell, run before the first example
	node   bool   // a node runs, whose coding tool is the stand-in
	agents bool   // they run, so it needs a sandbox
	second bool   // there is a second machine, on which `there COMMAND` runs
	cues   map[string]cue
}

// A cue goes with the examples that start with its key.
type cue struct {
	before string            // shell: what has happened meanwhile
	fill   map[string]string // shell for each placeholder, such as an id
	there  bool              // it is typed on the second machine
	input  string
	says   string
	exit   int
	after  string // shell that must succeed
}

// The shell of every example keeps its directory for the next, and has
//
//	first KEY ARGS...   the first value of KEY in what `fleet ARGS --json` prints
//	await TEXT ARGS...  returns once `fleet ARGS` prints TEXT
const prelude = `cd "$(cat ~/.cwd 2>/dev/null || echo ~)"; trap 'pwd >~/.cwd' EXIT
first() { key=$1; shift; fleet "$@" --json | grep -o "\"$key\": *\"[^\"]*" | head -1 | sed 's/.*"//'; }
await() { text=$1; shift; until fleet "$@" 2>/dev/null | grep -q -- "$text"; do sleep 0.05; done; }
`

// What every reader has: a repository with a test, and stand-ins for the programs that examples name.
const belongings = `mkdir -p src bin && git config --global user.name Reader && git config --global user.email reader@example.com
git init -q --bare -b main shop.git && git init -q -b main src/shop && cd src/shop
printf 'test:\n\ttest ! -e broken\n' >Makefile && git add . && git commit -qm first
git remote add origin ~/shop.git && git push -qu origin main && cd
for program in npm curl my-tool; do printf '#!/bin/sh\n' >bin/$program; done
printf '#!/bin/sh\necho "Be brief." >>"$1"\n' >bin/editor && chmod +x bin/*`

type reader struct {
	t            *testing.T
	here, second nodetest.Machine
	prelude      string
}

func newReader(t *testing.T, s scene) *reader {
	testbin.Need(t, "sh")
	if s.agents {
		fleettest.NeedSandbox(t)
	}
	unused, err := scratch.FreeAddress()
	require.NoError(t, err)
	r := &reader{t: t, here: newMachine(t, "laptop", s.node || s.agents), prelude: "UNUSED=" + unused + "\n" + prelude}
	if s.second {
		r.second = newMachine(t, "desktop", true)
		r.prelude += fmt.Sprintf("there() { env -i '%s' \"$@\"; }\n", strings.Join(r.second.Env, "' '"))
	}
	r.must(s.given)
	return r
}

func newMachine(t *testing.T, name string, node bool) nodetest.Machine {
	m := nodetest.New(t, name)
	for i, variable := range m.Env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			m.Env[i] = "PATH=" + filepath.Join(m.Dir, "bin") + ":" + path
		}
	}
	m.Env = append(m.Env, "EDITOR=editor")
	m.Shell(belongings)
	if m.ConfigureForWork("sync.listen", "127.0.0.1:0"); node {
		standin.Start(m)
	}
	return m
}

func (r *reader) run(line string, c cue) {
	r.must(c.before)
	typed, on := line, r.here
	for placeholder, script := range c.fill {
		require.Contains(r.t, line, placeholder)
		typed = strings.ReplaceAll(typed, placeholder, strings.TrimSpace(r.must(script)))
	}
	if c.there {
		on = r.second
	}
	output, exit := r.shell(on, typed, c.input)
	r.t.Logf("%s$ %s\n%.1000s", on.Name, typed, output)
	require.Equal(r.t, c.exit, exit, "the exit code of: %s", line)
	require.Contains(r.t, output, c.says, "the output of: %s", line)
	r.must(c.after)
}

func (r *reader) must(script string) string {
	if script == "" {
		return ""
	}
	output, exit := r.shell(r.here, script, "")
	require.Zero(r.t, exit, "%s\n%s", script, output)
	return output
}

func (r *reader) shell(on nodetest.Machine, script, input string) (output string, exit int) {
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-ec", r.prelude+script)
	cmd.Env, cmd.Stdin, cmd.WaitDelay = on.Env, strings.NewReader(input), 10*time.Second
	printed, _ := cmd.CombinedOutput() // the exit code tells
	return string(printed), cmd.ProcessState.ExitCode()
}
