package memory

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/state"
)

func FuzzWhatIsRememberedIsOneEntry(f *testing.F) {
	f.Add("* Deploy on Tuesdays,\r\n\r\n- never\n# on Fridays.")
	f.Fuzz(func(t *testing.T, text string) {
		written := asEntry(text)
		if written == nil {
			return
		}
		var lines []state.Line
		for _, line := range append(written, written...) {
			require.NotContains(t, line, "\n")
			lines = append(lines, state.Line{Text: line})
		}
		require.Len(t, entries(lines), 2)
		require.Equal(t, strings.Fields(withoutBullet(text)), strings.Fields(strings.Join(written, "\n"))[1:])
	})
}
