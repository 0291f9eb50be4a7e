package setup_test

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestThePluginIsWhatSetupInstalls(t *testing.T) {
	m := machineWith(t, nil)
	m.Fleet("setup", "claude", "--project")
	read := func(paths ...string) (parts struct {
		Version           string
		Hooks, MCPServers any
	}) {
		for _, path := range paths {
			if err := json.Unmarshal([]byte(m.ReadFile(path)), &parts); err != nil {
				t.Fatal(err)
			}
		}
		return parts
	}
	installed := read(filepath.Join(m.Project, claudeSettings), filepath.Join(m.Project, ".mcp.json"))
	installed.Version = fleet.Version
	if plugin := read(filepath.Join(testbin.Module(), ".claude-plugin", "plugin.json")); !reflect.DeepEqual(plugin, installed) {
		t.Fatalf("plugin.json has\n%v\nbut setup installs\n%v", plugin, installed)
	}
}

func TestRealClaudeCodeInstallsThePlugin(t *testing.T) {
	m := machineWith(t, nil)
	model := m.InstallClaude()
	clone := t.TempDir() // without the built binaries, which installing would copy
	m.Run("cp", "-R", filepath.Join(testbin.Module(), ".claude-plugin"), filepath.Join(testbin.Module(), "skill"), clone)
	m.Run("claude", "plugin", "marketplace", "add", clone)
	m.Run("claude", "plugin", "install", "fleet@fleet")
	m.Fleet("init", "shop")
	m.Fleet("join", "--as", "orch")

	run := m.ClaudeHeadless("get to work", "--allowedTools", "mcp__plugin_fleet_fleet")
	model.Next().Expect("Work with other coding agents").Answer(fleettest.MCP("plugin_fleet_fleet", "join", map[string]string{"name": "api"}))
	joined := model.Next().Expect("joined as api")
	m.Fleet("send", "--as", "orch", "--to", "api", "--subject", "by plugin", "--body", "hello")
	joined.Answer(fleettest.Shell("fleet status busy"))
	model.Next().Expect("api: busy", "from orch: by plugin").Answer(fleettest.Say("Done."))
	run.Wait()
}

func TestRealToolsReadEveryFormOfSettings(t *testing.T) {
	for _, name := range []string{"full", "CRLF", "byte order mark", "one line"} {
		m := machineWith(t, nil)
		m.InstallClaude()
		m.InstallCodex()
		for path, text := range forms()[name] {
			m.WriteFile(filepath.Join(m.Home, path), text)
		}
		both(m)
		testbin.Contains(t, m.Run("codex", "mcp", "get", "fleet"), "args: mcp")
		testbin.Contains(t, m.Run("claude", "mcp", "get", "fleet"), "Connected")
	}
}
