package workaround

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDamageIsToldFromACrash(t *testing.T) {
	t.Parallel()
	cutShort := func(data []byte) []byte { return data[:len(data)-5] }
	overwrite := func(data []byte) []byte { copy(data[20:], "overwritten"); return data }
	for _, c := range []struct {
		files   string
		harm    func([]byte) []byte
		damaged bool
	}{
		{"*.log", cutShort, false},
		{"*.log", overwrite, true},
		{"*.ldb", cutShort, true},
		{"*.ldb", overwrite, true},
		{"MANIFEST-*", overwrite, true},
		{"CURRENT", cutShort, true},
	} {
		dir := t.TempDir()
		for round := range 2 { // opening it again turns the log into a table
			require.NoError(t, Damage(dir))
			index, err := OpenIndex(dir)
			require.NoError(t, err)
			for i := range 2000 {
				require.NoError(t, index.Put(fmt.Append(nil, round, i), []byte(rand.Text())))
			}
			require.NoError(t, index.Close())
		}
		seal := Seal(dir)
		paths, _ := filepath.Glob(filepath.Join(dir, c.files))
		require.NotEmpty(t, paths, c.files)
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			require.NoError(t, os.WriteFile(path, c.harm(data), 0o600))
		}
		if c.files == "*.log" {
			require.NotEqual(t, seal, Seal(dir))
		}
		require.Equal(t, c.damaged, Damage(dir) != nil, c.files)
	}
}
