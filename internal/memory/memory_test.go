package memory

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
	"github.com/fleetfs/fleet/internal/state"
)

func stores(t *testing.T) (a, b Store) {
	t.Parallel()
	machines := ledgertest.Machines(t, "a", "b")
	a, err := Open(machines[0].Fleet("shop"))
	require.NoError(t, err)
	b, err = Open(machines[1].Fleet("shop"))
	require.NoError(t, err)
	a.By, b.By = state.Lead, state.Person
	return a, b
}

func must(changes []Change, err error) []Change {
	if err != nil {
		panic(err)
	}
	return changes
}

func TestEntries(t *testing.T) {
	s, _ := stores(t)
	must(s.Remember("", "Use tabs."))
	must(s.Remember("", "* Deploy on Tuesdays,\r\n\r\nnever on Fridays."))
	require.Empty(t, must(s.Remember("", "- Use tabs.")), "it is there already")
	must(s.Remember("", "Use tabs in Makefiles."))
	require.Equal(t, "- Use tabs.\n- Deploy on Tuesdays,\n  never on Fridays.\n- Use tabs in Makefiles.", s.Read("").Text)

	_, err := s.Forget("tabs")
	require.ErrorContains(t, err, "2 entries hold")
	_, err = s.Forget("spaces")
	require.ErrorIs(t, err, ErrNoEntry)
	merged := must(s.Remember("", "Use tabs everywhere.", "use tabs.", "Makefiles", "in makefiles"))
	require.Equal(t, `changed in MEMORY.md: "Use tabs. - Use tabs in Makefiles." to "Use tabs everywhere."`, merged[0].Describe())
	require.Equal(t, "- Use tabs everywhere.\n- Deploy on Tuesdays,\n  never on Fridays.", s.Read("").Text)
	must(s.Forget("tuesdays, never"))
	require.Equal(t, "- Use tabs everywhere.", s.Read("").Text)
	require.Equal(t, "3 added, 1 changed, 1 removed", Tally(s.History()))
}

func TestChangesOnTwoMachinesBothSurvive(t *testing.T) {
	a, b := stores(t)
	must(a.Save("", "", "# Style\n- tabs\n- short names\n\n# Deploys\n- Tuesdays\n", ""))
	ledgertest.Sync(t, a.Ledger, b.Ledger)
	must(a.Remember("", "never on Fridays"))
	must(a.Remember("", "Wednesdays", "Tuesdays"))
	must(a.Forget("short names"))
	must(b.Save("", "", "# Style\n- tabs\n- short names\n- no globals\n\n# Deploys\n- Mondays\n- from main", ""))
	ledgertest.Sync(t, a.Ledger, b.Ledger)
	text := a.Read("").Text
	require.Equal(t, text, b.Read("").Text)
	require.True(t, strings.HasPrefix(text, "# Style\n- tabs\n- no globals\n\n# Deploys\n"), text)
	require.ElementsMatch(t, []string{"- Mondays", "- from main", "- Wednesdays", "- never on Fridays"}, strings.Split(text, "\n")[5:])
}

func TestASaveKeepsWhatCameWhileTheEditorWasOpen(t *testing.T) {
	s, _ := stores(t)
	empty := s.Read("")
	must(s.Remember("", "one"))
	must(s.Save("", empty.Base(), "# Notes", ""))
	opened := s.Read("")
	must(s.Remember("", "two"))
	for range 2 {
		require.Len(t, must(s.Save("", opened.Base(), "# Notes\n- uno", "retry")), 1)
	}
	require.Equal(t, "# Notes\n- uno\n- two", s.Read("").Text)
}

// Each machine must always read back what it saved, and in the end every order
// of arrival must give one text, which lacks no line that was not removed.
func TestRandomEditsConverge(t *testing.T) {
	a, b := stores(t)
	random, live := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for step := range 60 {
		s := []Store{a, b}[random.IntN(2)]
		var lines []string
		for _, line := range append(texts(s.Read("").lines), "") {
			if random.IntN(8) == 0 || line == "" {
				lines = append(lines, strconv.Itoa(step)+"."+strconv.Itoa(len(lines)))
				live[lines[len(lines)-1]] = true
			}
			if line == "" || random.IntN(6) == 0 {
				delete(live, line)
			} else {
				lines = append(lines, line)
			}
		}
		must(s.Save("", "", strings.Join(lines, "\n"), ""))
		require.Equal(t, lines, texts(s.Read("").lines))
		if step%10 == 9 {
			ledgertest.Sync(t, a.Ledger, b.Ledger)
		}
	}
	want := a.Read("").lines
	require.Equal(t, want, b.Read("").lines)
	require.Len(t, want, len(live))
	for _, line := range want {
		require.True(t, live[line.Text])
	}
	records := a.Ledger.History(state.MemorySubject)
	records = append(records, records[:40]...)
	for range 10 {
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		require.Equal(t, want, state.FoldMemory(records).Files[""])
	}
}

func TestALineShowsBeforeTheOneThatItFollowsHasArrived(t *testing.T) {
	s, _ := stores(t)
	must(s.Remember("", "one"))
	must(s.Remember("", "two"))
	require.Equal(t, []string{"- two"}, texts(state.FoldMemory(s.Ledger.About(state.MemoryEra(1))[1:]).Files[""]))
}

func TestCaps(t *testing.T) {
	s, _ := stores(t)
	fill := func(topic string, characters int) error {
		_, err := s.Save(topic, "", strings.Repeat("é", characters), "")
		return err
	}
	require.ErrorContains(t, fill("", 16_001), "MEMORY.md would hold 16001 characters, over its cap of 16000 (memory.cap.file): merge entries")
	require.ErrorContains(t, fill("a", 32_001), "over its cap of 32000")
	require.Empty(t, s.History())
	for topic, characters := range map[string]int{"": 16_000, "a": 32_000, "b": 32_000, "c": 32_000, "d": 16_000} {
		require.NoError(t, fill(topic, characters))
	}
	require.ErrorContains(t, fill("e", 1), "the fleet's memory would hold 128001")

	s.Settings = home.Settings{home.MemoryFileCap.Key: "10"}
	require.NoError(t, fill("", 100), "it may shrink")
	require.ErrorContains(t, fill("", 101), "over its cap of 10")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	own := Store{Ledger: ledgertest.Machines(t, "a")[0].Own(), By: "refresh", AddOnly: true, Secrets: []leaks.Secret{{Name: "the secret DB", Value: "hunter2hunter2"}}}
	must(own.Remember("", "Call me Sam."))
	_, err := own.Remember("", "The password is hunter2hunter2.")
	require.ErrorContains(t, err, "holds the secret DB")
	require.NotContains(t, err.Error(), "hunter2")
	_, err = own.Forget("Sam")
	require.ErrorContains(t, err, "can only add")
	_, err = own.Remember("", "Call me Al.", "Sam")
	require.ErrorContains(t, err, "can only add")
	_, err = own.Remember("style", "Tabs.")
	require.ErrorContains(t, err, "no topics")
	_, err = own.Remember("", "\xff")
	require.ErrorContains(t, err, "not text")
	require.Len(t, own.History(), 1)
}

func TestUndo(t *testing.T) {
	s, _ := stores(t)
	must(s.Save("", "", "- one\n- two\n- three", ""))
	first := []string{must(s.Remember("", "dos", "two"))[0].ID}
	second := []string{must(s.Remember("", "zwei", "dos"))[0].ID}
	removal := []string{must(s.Forget("one"))[0].ID}
	require.ErrorContains(t, s.CheckUndo(first), "undo that first")
	require.NoError(t, s.CheckUndo(append(first, second...)))
	must(s.Undo(removal, "key"))
	require.Equal(t, "- one\n- zwei\n- three", s.Read("").Text)
	require.Equal(t, removal[0], s.UndoneWith("key")[0].ID)
	must(s.Undo(second, ""))
	require.NoError(t, s.CheckUndo(first))
	must(s.Undo(first, ""))
	require.Empty(t, must(s.Undo(first, "")))
	require.Equal(t, "- one\n- two\n- three", s.Read("").Text)
}
