package ledger

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestTheOwnersRecordsAreNoFleets(t *testing.T) {
	m := newMachine(t, t.TempDir(), "a")
	fleet := m.open(OwnDir) // a fleet of the same name
	own := must(fleet.Own())
	private, shared := write(own, "memory", "private"), write(fleet, "memory", "shared")
	privatePath, sharedPath := looseDir+"/"+private.FileName(), looseDir+"/"+shared.FileName()
	check(t, fleet.Fleet.WriteFile(privatePath, must(os.ReadFile(own.Fleet.Path(privatePath)))))
	check(t, own.Fleet.WriteFile(sharedPath, must(os.ReadFile(fleet.Fleet.Path(sharedPath)))))

	hub, _ := m.serve()
	require.Len(t, hub.Ledgers(), 1)
	require.Equal(t, []string{"shared"}, texts(hub.Ledgers()[0].About("memory")))
	require.Equal(t, []string{"private"}, texts(must(hub.Ledgers()[0].Own()).About("memory")))

	remembered := write(must(own.Memory()), "memory", "remembered")
	require.Equal(t, []string{"remembered"}, texts(must(must(hub.Own()).Memory()).About("memory")))
	require.Empty(t, must(fleet.Memory()).About("memory"))
	paths := []string{own.Fleet.Path(privatePath), own.Fleet.Path(memoryDir + "/" + remembered.FileName())}
	for _, path := range paths {
		check(t, os.Remove(path))
	}
	for _, path := range paths {
		testbin.Eventually(t, "the node puts the record back", func() bool {
			_, err := os.Stat(path)
			return err == nil
		})
	}
}

func TestAnEditThatWasNotSeenIsKept(t *testing.T) {
	l := newMachine(t, t.TempDir(), "a").open("shop")
	opened := l.Versions("prompt/x").Seen()
	require.True(t, must(l.Revise(Revision{Subject: "prompt/x", Text: "first"})))
	require.False(t, must(l.Revise(Revision{Subject: "prompt/x", Text: "first"})))
	must(l.Revise(Revision{Subject: "prompt/x", Text: "second", Seen: opened}))
	require.Equal(t, "second", l.Edited("prompt/")["x"].Text())
	require.Equal(t, []string{"first"}, l.Versions("prompt/x").Rivals())
	must(l.Revise(Revision{Subject: "prompt/x"}))
	require.Empty(t, l.Edited("prompt/"))
}

func TestGuidanceIsMissedUntilItArrives(t *testing.T) {
	root := t.TempDir()
	a, b := newMachine(t, root, "a"), newMachine(t, root, "b")
	b.admit(a, roster.Owner)
	here, there := a.open("shop"), b.open("shop")
	write(must(here.Memory()), "memory", "in the folder that they share")
	edit := write(must(here.Own()), "prompt/x", "in the folder that is behind")
	ids := here.LatestGuidance()
	require.Len(t, ids, 2)
	require.False(t, there.HasGuidance(ids))
	path := looseDir + "/" + edit.FileName()
	check(t, must(there.Own()).Fleet.WriteFile(path, must(must(here.Own()).Fleet.ReadFile(path, 1<<10))))
	require.True(t, there.HasGuidance(ids))
}

func TestGuidanceOutlivesTheMachineThatSignedIt(t *testing.T) {
	root := t.TempDir()
	old, kept, next := newMachine(t, root, "old"), newMachine(t, root, "kept"), newMachine(t, root, "next")
	kept.admit(old, roster.Owner)
	next.admit(kept, roster.Owner)
	there := old.open("shop")
	write(must(there.Memory()), "memory", "remembered")
	must(there.Revise(Revision{Subject: "prompt/x", Text: "edited"}))
	kept.serve()
	must(kept.roster.Remove("old"))
	check(t, kept.roster.Save(kept.home))
	write(must(there.Memory()), "memory", "after its removal")

	hub, _ := next.serve()
	l := hub.Ledgers()[0]
	testbin.Eventually(t, "a machine that never knew the signer has its records", func() bool {
		return l.Edited("prompt/")["x"].Text() == "edited" && len(texts(must(l.Memory()).About("memory"))) > 0
	})
	require.Equal(t, []string{"remembered"}, texts(must(l.Memory()).About("memory")))
}
