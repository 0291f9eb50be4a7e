// Package launchtest feeds a harness whatever a tool might write.
package launchtest

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/testbin"
)

// Fuzz checks that no output of a tool crashes a harness, or keeps it from
// hearing a later line: hello, in which the agent says "hello".
func Fuzz[Line any](f *testing.F, hello string, handler func(*launch.Process) func(Line)) {
	tool, dir := launch.Tool{Command: []string{testbin.Need(f, "cat")}}, f.TempDir()
	f.Fuzz(func(t *testing.T, output string) {
		p, err := launch.Prepare(tool, harness.Spec{Dir: dir, State: dir})
		require.NoError(t, err)
		discard := func() { _, _ = io.Copy(io.Discard, p.Output) }
		require.NoError(t, p.Start(t.Context(), nil, discard, func(context.Context) error { return nil }))
		launch.ReadLines(&launch.Process{Output: strings.NewReader(output + "\n" + hello)}, handler(p))
		require.NoError(t, p.Stop())
		var said string
		for event := range p.Events() {
			switch event := event.(type) {
			case harness.Text:
				said = event.Text
			case harness.Exited:
				require.True(t, said == "hello" || event.Failure != nil, "it last heard %q", said)
			}
		}
	})
}
