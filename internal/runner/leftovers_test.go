package runner

import (
	"encoding/json"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/vault"
)

func TestNoEventOfARunCarriesItsSecret(t *testing.T) {
	const secret = "hunter2-hunter2"
	r, failure := &run{scrubber: new(vault.NewScrubber([]string{secret}))}, &harness.Failure{Message: secret}
	for _, event := range []harness.Event{
		harness.Text{Text: secret},
		harness.ToolStarted{Input: secret},
		harness.ToolEnded{Output: secret},
		harness.Asked{Text: secret, Questions: []harness.Question{{Text: secret, Options: []string{secret}}}},
		harness.Retrying{Reason: secret},
		harness.TurnEnded{Text: secret, Failure: failure},
		harness.Exited{Failure: failure},
	} {
		passed, err := json.Marshal(r.scrub(event))
		require.NoError(t, err)
		testbin.Contains(t, string(passed), "[secret]", "!"+secret)
	}
}

func TestANodeClearsAwayTheAsidesOfOneThatWasKilled(t *testing.T) {
	home, mark := t.TempDir(), proctree.NewMark()
	dir := filepath.Join(asidesDir(home), mark)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, stateDir), 0o700))
	tool, err := proctree.Start(exec.Command(testbin.Need(t, "sleep"), "600"), mark, proctree.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = tool.End() })
	New(Parts{}, nil, home, "", slog.New(slog.DiscardHandler))
	require.NoDirExists(t, dir)
	testbin.Eventually(t, "its tool has ended", func() bool {
		select {
		case <-tool.Done():
			return true
		default:
			return false
		}
	})
}

func TestTheBoardOfAFleetThatIsGoneIsDropped(t *testing.T) {
	home, log := t.TempDir(), slog.New(slog.DiscardHandler)
	r := New(Parts{}, ledger.NewHub(home, t.TempDir(), log), home, "", log)
	r.boards[&ledger.Ledger{}] = &lead.Reader{}
	r.tidy()
	require.Empty(t, r.boards)
}
