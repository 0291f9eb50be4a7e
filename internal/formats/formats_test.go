//go:build unix

package formats

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
)

var remake = flag.Bool("remake", false, "write this version's fixture and its results")

func TestMain(m *testing.M) {
	standin.Main()
	os.Exit(m.Run())
}

func remakeFixture(t *testing.T) {
	require.NoError(t, os.Mkdir(madeIn, 0o700))
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(madeIn)) })
	desk, server := nodetest.NewIn(t, madeIn, "desk"), nodetest.NewIn(t, madeIn, "server")
	tellStory(t, desk, server)
	desk.Must(server.Down())
	desk.AwaitOnline("server", false)
	desk.Must(desk.Down())

	name, now := filepath.Join("testdata", fleet.Version), time.Now().UTC()
	pack(t, desk.Dir, name+".tar.gz")
	lines := append([]string{now.Format(time.RFC3339)}, results(desk, now)...)
	require.NoError(t, os.WriteFile(name+".txt", []byte(strings.Join(lines, "\n")+"\n"), 0o644))
}

func TestWhatEveryVersionWroteStillOpens(t *testing.T) {
	if *remake && !t.Run("remake", remakeFixture) {
		return
	}
	archives, _ := filepath.Glob(filepath.Join("testdata", "*.tar.gz"))
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			m := nodetest.New(t, "desk")
			unpack(t, archive, m.Dir)
			recorded, err := os.ReadFile(strings.TrimSuffix(archive, ".tar.gz") + ".txt")
			require.NoError(t, err)
			lines := strings.Split(strings.TrimSpace(string(recorded)), "\n")
			made, err := time.Parse(time.RFC3339, lines[0])
			require.NoError(t, err)
			compare := func(when string) {
				now := results(m, made)
				lost := slices.DeleteFunc(slices.Clone(lines[1:]), func(line string) bool { return slices.Contains(now, line) })
				require.Empty(t, strings.Join(lost, "\n"), "these results differ, %s", when)
			}
			compare("with no node")
			standin.Start(m)
			compare("with the node up")
			carryOn(t, m)

			m.Must(m.Down())
			m.Start() // the built node, which has no stand-in
			require.Equal(t, []string{"shop"}, m.Home.ReadStatus().Fleets)
			m.AwaitOutput("landed", "train", "--all")
		})
	}
}

// carryOn uses what no listing shows: the keys, a sealed secret, a worktree, a
// conversation and the train's clone.
func carryOn(t *testing.T, m nodetest.Machine) {
	gates := nodetest.Get[[]ops.Gate](m, "approve")
	m.MustPipe(passphrase+"\n", "approve", gates[len(gates)-1].ID, "--wait")
	m.AwaitFile("../shipped", secret)

	m.Fleet("steer", "paused", "Finish.\n@sh git add work && git commit -qm Finish\n@call report {\"result\":\"ready\",\"summary\":\"Finished.\"}")
	m.AwaitOutput("Noted, with thanks.", "logs", "paused")
	m.AwaitOutput("Finished.", "tasks", "--reports", "paused")
	m.Fleet("train", "add", "paused")
	m.Fleet("train", "wait", "--timeout", "90")
	require.Equal(t, "half", m.Shell("git -C remote.git show main:work"))

	require.Contains(t, m.Fleet("chat", "Hello.\n@say still here", "--wait", "--timeout", "90"), "still here")
	require.Contains(t, m.Fleet("standing", "run", "release-log", "Recall.\n@call memory_recall {}", "--wait"), "Version 7 shipped.")
}
