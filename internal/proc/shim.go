package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Unshim makes a command safe if its program is a Windows batch file, as every
// tool that npm installs is. cmd.exe would cut an argument at a line's end, and
// run whatever follows a quote and an &. So the program that a shim stands for
// is run itself, and any other batch file gets only arguments that survive.
func Unshim(cmd *exec.Cmd) *exec.Cmd {
	if !slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(cmd.Path))) || cmd.Err != nil {
		return cmd
	}
	script, _ := os.ReadFile(cmd.Path)
	dir, target := filepath.Dir(cmd.Path), shimTarget(string(script))
	program := []string{filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(target, `\`, "/")))}
	switch {
	case strings.EqualFold(filepath.Ext(target), ".exe"):
	case target != "" && strings.Contains(string(script), `\node.exe"`):
		node, err := exec.LookPath(filepath.Join(dir, "node"))
		if err != nil {
			node, cmd.Err = exec.LookPath("node")
		}
		program = append([]string{node}, program...)
	default:
		if slices.ContainsFunc(cmd.Args[1:], func(arg string) bool { return strings.ContainsAny(arg, "\"%!^&|<>()\r\n") }) {
			cmd.Err = fmt.Errorf("%s is a batch file, which would garble what it is given: name the program that it runs instead", cmd.Path)
		}
		return cmd
	}
	cmd.Path, cmd.Args = program[0], append(program, cmd.Args[1:]...)
	return cmd
}

// shimTarget returns the file, from the script's own directory, to which it passes its arguments.
func shimTarget(script string) string {
	before, _, passes := strings.Cut(script, "%*")
	before, quoted := strings.CutSuffix(strings.TrimRight(before, " "), `"`)
	if passes && quoted {
		for _, here := range []string{`%dp0%\`, `%~dp0\`, `%~dp0`} {
			if target, ok := strings.CutPrefix(before[strings.LastIndex(before, `"`)+1:], here); ok {
				return target
			}
		}
	}
	return ""
}
