package home_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/home"
)

func TestAKeyWithAWildcardTakesAnyName(t *testing.T) {
	t.Setenv("FLEET_HOME", t.TempDir())
	for _, key := range []string{"tools.gemini.command", "tools.claude-code.command"} {
		setting, err := home.Lookup(key)
		require.NoError(t, err)
		require.NoError(t, home.Set(setting, "run "+key))
	}
	settings, err := home.Load()
	require.NoError(t, err)
	require.Equal(t, []string{"claude-code", "gemini"}, settings.Names(home.ToolCommand))
	require.Equal(t, "run tools.gemini.command", settings.Get(home.ToolCommand.For("gemini")))
	require.Len(t, settings.All(), len(home.Known())+2)

	for _, key := range []string{"tools..command", "tools.command", "tools.a.b.command", "tools.Codex.command", "tools.codex", "codex.command"} {
		_, err := home.Lookup(key)
		require.ErrorContains(t, err, "tools.NAME.command", key)
	}
	require.ErrorContains(t, home.Set(home.ToolCommand, "x"), "put a name in place of NAME")
}

func TestAPathSettingRefusesARelativePath(t *testing.T) {
	t.Setenv("FLEET_HOME", t.TempDir())
	require.ErrorContains(t, home.Set(home.ConfineWrite, "~/a, build"), `"build" is a relative path`)
}

func TestAKeyWithAWildcardRoams(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("FLEET_HOME", dir)
	offered := home.Settings{"budgets.shop.daily": "5", "tools.codex.command": "never from another machine"}
	require.NoError(t, os.WriteFile(filepath.Join(dir, home.EverywhereFile), offered.Encode(), 0o600))
	settings, err := home.Load()
	require.NoError(t, err)
	require.Equal(t, home.Settings{"budgets.shop.daily": "5"}, settings)
}
