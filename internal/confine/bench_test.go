package confine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/confine"
)

// BenchmarkRun runs `true` for a user with 100 entries in their directory and
// 50 in .config, as each is a mount.
func BenchmarkRun(b *testing.B) {
	user := b.TempDir()
	for i := range 100 {
		require.NoError(b, os.MkdirAll(filepath.Join(user, strconv.Itoa(i)), 0o700))
		require.NoError(b, os.MkdirAll(filepath.Join(user, ".config", strconv.Itoa(i/2)), 0o700))
	}
	confined := &confine.Policy{Home: filepath.Join(user, "0"), Dir: filepath.Join(user, "1"), Temp: filepath.Join(user, "2")}
	for name, policy := range map[string]*confine.Policy{"confined": confined, "unconfined": nil} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command("true")
				cmd.Env = []string{"HOME=" + user}
				require.NoError(b, policy.Run(b.Context(), cmd, ""))
			}
		})
	}
}
