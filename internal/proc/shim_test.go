package proc_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/proc"
)

func TestABatchFileNeverReadsAnAgentsWords(t *testing.T) {
	const words = "a \"quote\" & calc\nand %PATH%"
	dir := t.TempDir()
	node := filepath.Join(dir, "node")
	if runtime.GOOS == "windows" {
		node += ".exe"
	}
	require.NoError(t, os.WriteFile(node, nil, 0o700))
	command := func(script string, args ...string) *exec.Cmd {
		path := filepath.Join(dir, "tool.CMD")
		require.NoError(t, os.WriteFile(path, []byte(script), 0o700))
		return proc.Unshim(exec.Command(path, args...))
	}
	for script, want := range map[string][]string{
		// npm, for a script and for a program
		`IF EXIST "%dp0%\node.exe" (SET "_prog=%dp0%\node.exe")` + "\r\n" +
			`endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\@a\b\cli.js" %*`: {node, filepath.Join(dir, "node_modules", "@a", "b", "cli.js"), words},
		`"%dp0%\node_modules\b\tool.exe"   %*` + "\r\n": {filepath.Join(dir, "node_modules", "b", "tool.exe"), words},
		// pnpm
		`@IF EXIST "%~dp0\node.exe" ("%~dp0\node.exe"  "%~dp0\global\cli.js" %*)`: {node, filepath.Join(dir, "global", "cli.js"), words},
	} {
		cmd := command(script, words)
		require.NoError(t, cmd.Err)
		require.Equal(t, want, cmd.Args)
		require.Equal(t, want[0], cmd.Path)
	}
	require.ErrorContains(t, command("@mine %*", words).Run(), "batch file")
	require.NoError(t, command("@mine %*", "--version").Err)
}
