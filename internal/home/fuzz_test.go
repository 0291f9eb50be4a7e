package home

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/protocol"
)

func FuzzValuesOfSettings(f *testing.F) {
	for _, seed := range []string{"540", "1.5d", "9m", "22:00-8:00", "1.25, 0.125,10", "/a, /b c", "-1e300"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		span, err := ParseDuration(text)
		require.GreaterOrEqual(t, span, time.Duration(0))
		require.False(t, err == nil && span > 0 && text[0] == '-', "a negative span wrapped round")
		if plain, notPlain := time.ParseDuration(text); notPlain == nil && plain >= 0 {
			require.Equal(t, []any{plain, nil}, []any{span, err})
		}
		if hours, err := ParseHours(text); err == nil && text != "" {
			again, _ := ParseHours(fmt.Sprintf("%02d:%02d-%02d:%02d", hours.From/60, hours.From%60, hours.To/60, hours.To%60))
			require.Equal(t, hours, again)
		}
		if prices, err := ParsePrices(text); err == nil {
			again, _ := ParsePrices(fmt.Sprintf("%v,%v,%v", prices[0], prices[1], prices[2]))
			require.Equal(t, prices, again)
		}
		paths, _ := ParsePaths(text)
		for _, path := range paths {
			require.True(t, filepath.IsAbs(path), path)
		}
	})
}

func FuzzSettingOneKeyKeepsTheRest(f *testing.F) {
	f.Add("# mine\nwake.limit: 3 # few\nconfine.env: A\n", "yes: no")
	f.Add("# only a comment", "null")
	f.Add("---\n", "~")
	dir := f.TempDir()
	f.Setenv("FLEET_HOME", dir)
	f.Fuzz(func(t *testing.T, file, value string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, settingsFile), []byte(file), 0o600))
		before, err := Load()
		if err != nil || value == "" || protocol.CheckText("", value, protocol.MaxLine) != nil {
			return
		}
		want := Settings{}
		maps.Copy(want, before)
		if Set(ConfineEnv, value) == nil {
			want[ConfineEnv.Key] = value
		}
		after, err := Load()
		require.NoError(t, err)
		require.True(t, maps.Equal(want, after), "%q, not %q", after, want)
	})
}
