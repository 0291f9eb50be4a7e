package syncer

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestABacklogIsCountedUntilTheFolderIsLarge(t *testing.T) {
	t.Parallel()
	for files, rough := range map[int]bool{3: false, longestCounted + 1: true} {
		here, away := newDevice(t), newDevice(t)
		for i := range files {
			here.must(os.WriteFile(filepath.Join(here.dir, strconv.Itoa(i)), nil, 0o644))
		}
		here.add(away)
		testbin.Eventually(t, "the peer lacks every file", func() bool {
			view, err := here.View(shared)
			if err != nil {
				return false
			}
			defer view.Release()
			return view.Backlog(away.id()) == Backlog{Files: files, Rough: rough}
		})
	}
}
