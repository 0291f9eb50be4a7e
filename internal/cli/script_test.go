package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

// TestScripts runs testdata/*.txtar against the built binary.
func TestScripts(t *testing.T) {
	t.Parallel()
	decoys := t.TempDir()
	if err := scratch.HideCodingTools(decoys); err != nil {
		t.Fatal(err)
	}
	bin := testbin.Dir(t) + string(os.PathListSeparator) + decoys
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("USERPROFILE", env.WorkDir)
			env.Setenv("FLEET_MACHINE", "laptop")
			env.Setenv("F", filepath.Join(env.WorkDir, "fleet", "shop"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fleet": fleet, "exits": exits, "team": team, "capture": capture, "count": count,
			"await": await, "resave": resave, "fill": fill,
		},
	})
}

// fleet ARGS... must exit 0, or with ! exactly 1.
func fleet(ts *testscript.TestScript, negated bool, args []string) {
	exits(ts, false, append([]string{map[bool]string{false: "0", true: "1"}[negated]}, args...))
}

// exits CODE ARGS... runs fleet.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("fleet", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// team NAME... makes the fleet shop, at $F, with these agents. orch orchestrates.
func team(ts *testscript.TestScript, _ bool, names []string) {
	fleet(ts, false, []string{"init", "shop"})
	for _, name := range names {
		fleet(ts, false, []string{"join", "--fleet", "shop", "--as", name, "--orchestrator=" + strconv.FormatBool(name == "orch")})
	}
}

// capture VARIABLE PATTERN keeps the pattern's first group in the last output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// count N GLOB checks how many files match, and keeps the last in $FILE.
func count(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	if ts.Check(err); strconv.Itoa(len(files)) != args[0] {
		ts.Fatalf("want %s files, got %q", args[0], files)
	}
	if len(files) > 0 {
		ts.Setenv("FILE", files[len(files)-1])
	}
}

// await PATTERN ARGS... runs fleet until its output matches, or with ! does not.
func await(ts *testscript.TestScript, negated bool, args []string) {
	testbin.Eventually(scriptFailure{ts: ts}, args[0], func() bool {
		_ = ts.Exec("fleet", args[1:]...)
		return regexp.MustCompile("(?m)"+args[0]).MatchString(ts.ReadFile("stdout")) != negated
	})
}

type scriptFailure struct {
	testing.TB
	ts *testscript.TestScript
}

func (scriptFailure) Helper()                             {}
func (f scriptFailure) Fatalf(format string, args ...any) { f.ts.Fatalf(format, args...) }

// resave bom|utf16|latin1 FILE rewrites a file as Windows programs do, with CRLF.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strings.ReplaceAll(ts.ReadFile(args[1]), "\n", "\r\n"), error(nil)
	switch args[0] {
	case "bom":
		text = "\uFEFF" + text
	case "utf16":
		text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	case "latin1":
		text = strings.ReplaceAll(text, "é", "\xe9")
	}
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o666)))
}

// fill FILE body|attachment EXTRA writes a file so many bytes over a limit.
func fill(ts *testscript.TestScript, _ bool, args []string) {
	extra, err := strconv.Atoi(args[2])
	size := map[string]int{"body": protocol.MaxBody, "attachment": protocol.MaxAttachment}[args[1]] + extra
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat("x", size)), 0o666)))
}
