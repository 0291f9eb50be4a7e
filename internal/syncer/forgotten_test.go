package syncer

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestADeletionBeatsAForgottenFile(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	b.plan.Folders[0].WrittenOnce = []string{"mail"}
	b.must(os.Mkdir(filepath.Join(b.dir, "mail"), 0o755))
	b.send(a, "mail/its own", "text")
	a.send(b, "mail/another's", "text")
	a.send(b, "rewritable", "text")

	b.Apply(Plan{Listen: b.plan.Listen})
	b.must(b.running.Load().index.reset(shared, ""))
	for _, name := range []string{"mail/its own", "mail/another's", "rewritable"} {
		a.must(os.Remove(filepath.Join(a.dir, name)))
		testbin.Eventually(t, "the deletion is indexed", func() bool {
			view, err := a.View(shared)
			a.must(err)
			defer view.Release()
			return len(view.Held("", []string{name})) == 0
		})
	}
	b.put("mail/unsent", "text")
	b.Apply(b.plan)

	testbin.Eventually(t, "the copies agree", func() bool {
		return a.holds("mail/unsent", "text") && a.holds("rewritable", "text") && !b.holds("mail/its own", "text") && !b.holds("mail/another's", "text")
	})
	require.NoFileExists(t, filepath.Join(a.dir, "mail", "its own"))
}
