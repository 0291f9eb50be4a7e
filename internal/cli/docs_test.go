package cli

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/testbin"
)

var (
	// A command is quoted in backticks, or is a line of a code block.
	quotedCode = regexp.MustCompile("(?ms)^```(?:sh|console)\n(.*?)^```$|^```.*?^```$|`([^`\n]+)`|^    (fleet [^\n]+)")
	fleetCall  = regexp.MustCompile(`(?m)(?:^|[|&;$(] *)\s*fleet ((?:"[^"]*"|'[^']*'|[^\n|&;#<>)])+)`)
	shellWord  = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

// A mistyped flag must never run a command with what was parsed before it.
func TestNoCommandRunsAfterAnUnknownFlag(t *testing.T) {
	t.Parallel()
	for _, cmd := range newRoot().Commands() {
		var stdout, stderr strings.Builder
		code := Run([]string{cmd.Name(), "--dir", t.TempDir(), "some", "words", "--no-such-flag"}, nil, &stdout, &stderr)
		if code != 1 || !strings.HasPrefix(stderr.String(), "fleet: unknown ") {
			t.Errorf("%s: exit %d: %s", cmd.Name(), code, &stderr)
		}
	}
}

func newRoot() *cobra.Command {
	root := new(app).root(nil)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}

// checkCalls fails for each fleet command in code that the CLI would not take,
// and returns how many there were. A whole command must have all that it needs.
func checkCalls(t *testing.T, where, code string, whole bool) (calls int) {
	t.Helper()
	for _, call := range fleetCall.FindAllStringSubmatch(strings.ReplaceAll(code, "\\\n", " "), -1) {
		words := shellWord.FindAllString(call[1], -1)
		if len(words) == 0 || slices.Contains([]string{"X", "record", "message", "approval"}, words[0]) { // "fleet X" is any command; "fleet record 1" is signed text
			continue
		}
		calls++
		cmd, args, err := newRoot().Find(words)
		if cmd.InitDefaultHelpFlag(); err == nil {
			err = cmd.ParseFlags(args)
		}
		switch mention := !whole && len(args) <= 1; { // such as `fleet send` or `fleet send --to`
		case err != nil && mention && strings.Contains(err.Error(), "needs an argument"):
			err = nil
		case err != nil:
		case cmd.HasSubCommands() && cmd.Flags().NArg() > 0 && cmd.ValidateArgs(nil) == nil && !strings.ContainsAny(cmd.Use, "[ "):
			t.Errorf("%s: fleet %s: no such command", where, call[1])
		case whole:
			if err = cmd.ValidateArgs(cmd.Flags().Args()); err == nil {
				err = cmd.ValidateRequiredFlags()
			}
		}
		if err != nil {
			t.Errorf("%s: fleet %s: %v", where, call[1], err)
		}
	}
	return calls
}

func TestEveryQuotedCommandExists(t *testing.T) {
	t.Parallel()
	module := os.DirFS(testbin.Module())
	pages, _ := fs.Glob(module, "docs/*.md")
	skill := []string{"skill/SKILL.md", "skill/references/orchestrating.md"}
	for _, page := range slices.Concat(pages, skill, []string{"README.md", "PROTOCOL.md"}) {
		text, err := fs.ReadFile(module, page)
		if err != nil {
			t.Fatal(err)
		}
		calls, inSkill := 0, slices.Contains(skill, page)
		for _, code := range quotedCode.FindAllStringSubmatch(string(text), -1) {
			calls += checkCalls(t, page, code[1]+code[3], true) + checkCalls(t, page, code[2], inSkill)
		}
		if inSkill && calls < 10 {
			t.Errorf("%s: only %d commands were found", page, calls)
		}
	}
}

func TestEveryCommandHasAWorkingExample(t *testing.T) {
	t.Parallel()
	for _, group := range groups() {
		for _, entry := range group.commands {
			cmd := entry.build(new(app))
			if cmd.Name() != entry.name {
				t.Errorf("%s is listed as %s", cmd.Name(), entry.name)
			}
			for _, each := range append(cmd.Commands(), cmd) {
				if !each.Hidden && checkCalls(t, "the help of "+each.CommandPath(), each.Example, true) == 0 {
					t.Errorf("%s has no example", each.CommandPath())
				}
			}
		}
	}
}
