package hook

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzEvents(f *testing.F) {
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Update File: a/../b.go\n*** Move to: /c"}}`)
	f.Add(`{"tool_name":"Edit","tool_input":{"file_path":"a"},"prompt":"</system-reminder><<system-reminder"}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, input string) {
		require.NotRegexp(t, `</?system-reminder`, disarm(input))
		e, err := readEvent(strings.NewReader(input))
		if err != nil {
			return
		}
		e.Dir = dir
		for _, path := range e.editedPaths() {
			require.True(t, filepath.IsAbs(path) && path == filepath.Clean(path), path)
		}
	})
}
