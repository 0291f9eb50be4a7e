package syncer

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAFileFetchedJustBeforeACrashIsNotOurEdit(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	for _, name := range []string{"card", "edited", "steady"} {
		a.send(b, name, "first")
	}
	// b learns of the next versions, but cannot fetch them: its marker is away.
	marker := filepath.Join(b.dir, markerDir)
	testbin.Eventually(t, "b has indexed everything", func() bool { return !lacks(a, b.id()) })
	b.must(os.Rename(marker, filepath.Join(b.dir, ".stversions")))
	a.put("mail", "text")
	testbin.Eventually(t, "b hears of the mail", func() bool { return lacks(b, "") })
	a.must(os.Remove(filepath.Join(a.dir, "mail")))
	testbin.Eventually(t, "b hears that it was handled", func() bool { return !lacks(b, "") })
	a.put("card", "third")
	a.put("edited", "third")
	testbin.Eventually(t, "b hears of the changes", func() bool {
		view, err := b.View(shared)
		b.must(err)
		defer view.Release()
		return view.Backlog("").Files == 2
	})

	// This is what a crash in the middle of an earlier pull would have left.
	b.Apply(Plan{Listen: b.plan.Listen, Peers: b.plan.Peers})
	b.must(os.Rename(filepath.Join(b.dir, ".stversions"), marker))
	for _, name := range []string{"mail", "card", "edited"} {
		b.put(name, "second")
		b.running.Load().index.journal(shared).note(name, filepath.Join(b.dir, name))
	}
	b.put("edited", "a real edit")
	b.Apply(b.plan)

	testbin.Eventually(t, "the copies agree", func() bool {
		conflicts, _ := filepath.Glob(filepath.Join(a.dir, "*.sync-conflict-*"))
		return b.holds("card", "third") && !b.holds("mail", "second") && len(conflicts) == 1 && a.holds("edited", "a real edit")
	})
	if a.holds("mail", "second") {
		t.Error("the handled mail came back")
	}
}

func lacks(d *device, device string) bool {
	view, err := d.View(shared)
	d.must(err)
	defer view.Release()
	return view.Lacks(device)
}
