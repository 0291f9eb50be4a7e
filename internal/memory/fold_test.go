package memory

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A keptStore is a machine with a node, which looks only when it is told to.
type keptStore struct {
	ledgertest.Machine
	hub *ledger.Hub
}

func keptStores(t *testing.T) (a, b keptStore) {
	t.Parallel()
	var all []keptStore
	for _, m := range ledgertest.Machines(t, "a", "b") {
		m.Fleet("shop")
		all = append(all, keptStore{m, ledger.NewHub(m.Home, m.Root, slog.Default())})
	}
	return all[0], all[1]
}

// open is what a command does.
func (k keptStore) open(t *testing.T) Store {
	s, err := Open(k.Fleet("shop"))
	require.NoError(t, err)
	s.By = state.Person
	return s
}

func TestOldChangesAreArchivedAndStillCount(t *testing.T) {
	a, b := keptStores(t)
	first := must(a.open(t).Save("de ploys", "", "- \"first\" \r\n\n- second", "key"))
	opened := a.open(t).Read("de ploys")
	ledgertest.Sync(t, a.open(t).Ledger, b.open(t).Ledger)
	must(b.open(t).Remember("de ploys", "late"))
	s := a.open(t)
	removal := must(s.Forget("second"))
	guidance := a.Fleet("shop").LatestGuidance()
	for i := range 130 {
		must(s.Remember("", fmt.Sprint("number ", i)))
	}
	want := s.Files()
	a.hub.Look()

	loose, _ := s.Ledger.Fleet.Names("records/memory")
	require.Len(t, loose, 58)
	require.Len(t, a.open(t).fold().Changes, 58, "the rest are not replayed")
	require.Len(t, a.open(t).History(), 132)
	require.Len(t, a.open(t).Recent(100), 132)
	require.True(t, a.Fleet("shop").HasGuidance(guidance))
	path := filepath.Join(a.Home, "ledger", "shop", "memory", "checkpoint-1")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, data := range [][]byte{kept, bytes.ReplaceAll(kept, []byte("number"), []byte("lumber")), nil} {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		require.Equal(t, want, a.open(t).Files())
	}

	require.Equal(t, first, must(a.open(t).Save("de ploys", "", "a retry", "key")))
	ledgertest.Sync(t, a.open(t).Ledger, b.open(t).Ledger)
	must(a.open(t).Undo([]string{removal[0].ID}, "undo"))
	require.Equal(t, opened.Text+"\n- late", a.open(t).Read("de ploys").Text)
	a.hub.Look()
	require.Len(t, a.open(t).fold().Changes, 58)
	require.Len(t, a.open(t).UndoneWith("undo"), 1)
	ledgertest.Sync(t, a.open(t).Ledger, b.open(t).Ledger)
	b.hub.Look()
	require.Equal(t, a.open(t).Files(), b.open(t).Files())
}

func TestASaveFindsALineThatWasRemovedLongAgo(t *testing.T) {
	a, _ := keptStores(t)
	s := a.open(t)
	must(s.Save("style", "", "- tabs\n- short names", ""))
	opened := s.Read("style")
	must(s.Forget("tabs"))
	for i := range 100 {
		must(s.Remember("", fmt.Sprint("number ", i)))
	}
	a.hub.Look()
	must(a.open(t).Save("style", opened.Base(), "- tabs\n- no globals\n- short names", ""))
	require.Equal(t, "- no globals\n- short names", a.open(t).Read("style").Text)
}

// Records are missing, late, undone and misfiled here, as no one machine would write them.
func TestACheckpointIsExtendedOnlyToWhatAReplayGives(t *testing.T) {
	t.Parallel()
	random, extended := rand.New(rand.NewPCG(3, 4)), 0
	for range 3000 {
		var old, fresh []state.Entry
		anyID := func(below int) string {
			if below == 0 || random.IntN(20) == 0 {
				below = 12
			}
			return fmt.Sprint("c", max(0, below-1-random.IntN(3)))
		}
		for i := range 12 {
			change := state.MemoryChange{Order: i + 1 - random.IntN(8)/7, Topic: strings.Repeat("t", random.IntN(10)/9), Add: fmt.Sprintf("%d\n%[1]d too\n", i)}
			if random.IntN(5) > 0 {
				change.After = fmt.Sprint(anyID(i), ".", random.IntN(2))
			}
			if random.IntN(3) == 0 {
				change.Remove = fmt.Sprint(anyID(i), ".", random.IntN(2))
			}
			payload := []state.Payload{change, state.MemoryUndo{Change: anyID(i)}}[random.IntN(10)/9]
			entry := state.Entry{Record: protocol.Record{Kind: payload.RecordKind(), ID: fmt.Sprint("c", i), Fields: state.Encode(payload)}}
			if i < 8 && random.IntN(20) > 0 {
				old = append(old, entry)
			} else {
				fresh = append(fresh, entry)
			}
		}
		checkpoint, _ := parseSummary(string(summarise(old)))
		if m, ok := checkpoint.Extend(fresh); ok {
			whole := state.FoldMemory(slices.Concat(old, fresh))
			require.Equal(t, whole.Files, m.Files, "%v then %v", old, fresh)
			require.Equal(t, whole.NextOrder(), m.NextOrder())
			extended++
		}
	}
	require.Greater(t, extended, 50)
}

func TestAMemoryThatIsApartKeepsNoLongHistory(t *testing.T) {
	t.Parallel()
	home, dir := ledgertest.Machines(t, "a")[0].Home, t.TempDir()
	open := func() Store {
		l, err := ledger.OpenApart(home, dir)
		require.NoError(t, err)
		t.Cleanup(func() { _ = l.Fleet.Close() })
		return Store{Ledger: l, By: "helper"}
	}
	s := open()
	must(s.Remember("", "forgotten"))
	var lines []string
	for i := range 49 {
		lines = append(lines, fmt.Sprint("- number ", i))
		must(s.Remember("", lines[i]))
	}
	records, left := filepath.Join(dir, "records", "signed"), t.TempDir()
	require.NoError(t, os.CopyFS(left, os.DirFS(records)))
	must(s.Forget("forgotten"))
	require.Len(t, open().History(), 1)
	require.Equal(t, strings.Join(lines, "\n"), open().Read("").Text)

	require.NoError(t, os.CopyFS(records, os.DirFS(left))) // as if a crash had left all but the last
	require.Equal(t, strings.Join(lines, "\n"), open().Read("").Text)
}
