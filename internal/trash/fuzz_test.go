package trash

import (
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzAVersionsNameReadsBack(f *testing.F) {
	f.Add("inbox/a/x~1.md", uint32(1798870000))
	f.Fuzz(func(t *testing.T, path string, seconds uint32) {
		if !fs.ValidPath(path) || path == "." {
			return
		}
		version := Version{Path: path, Replaced: time.Unix(int64(seconds), 0).UTC()}
		read, ok := parse(version.file())
		require.True(t, ok)
		require.Equal(t, version, read)
	})
}
