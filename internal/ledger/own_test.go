package ledger

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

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

	check(t, os.Remove(own.Fleet.Path(privatePath)))
	testbin.Eventually(t, "the node puts the record back", func() bool {
		_, err := os.Stat(own.Fleet.Path(privatePath))
		return err == nil
	})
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
