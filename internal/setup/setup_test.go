package setup_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestMain(m *testing.M) { fleettest.Main(m) }

const (
	claudeSettings = ".claude/settings.json"
	claudeServers  = ".claude.json"
	codexHooks     = ".codex/hooks.json"
	codexConfig    = ".codex/config.toml"

	usersJSON = `{
    "zeta": 1.50, "html": "<é\u00e9&>",
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "say done"}]}],
        "PostToolUse": []
    },
    "permissions": {"allow": ["Bash(fleet inbox:*)"], "deny": []},
    "mcpServers": {"other": {"command": "x"}}
}
`
	usersTOML = `# Mine.
model = "o9"   # for now
notes = """
[mcp_servers.fleet]
"""

[sandbox_workspace_write] # careful
writable_roots = [ # [these]
  '/srv/a', # first
  "/srv/b",
]

[mcp_servers.other]
command = "x"
`
)

// forms are settings files as people have them, by their path under the home.
func forms() map[string]map[string]string {
	all := func(jsonText, tomlText string) map[string]string {
		return map[string]string{claudeSettings: jsonText, claudeServers: jsonText, codexHooks: jsonText, codexConfig: tomlText}
	}
	crlf := strings.NewReplacer("\n", "\r\n")
	return map[string]map[string]string{
		"none":             {},
		"empty":            all("", ""),
		"bare":             all("{ }", `model = "o9"`),
		"full":             all(usersJSON, usersTOML),
		"CRLF":             all(crlf.Replace(usersJSON), crlf.Replace(usersTOML)),
		"tabs":             all(strings.ReplaceAll(usersJSON, "    ", "\t"), "[sandbox_workspace_write]\n\tnetwork_access = true\n"),
		"one line":         all(strings.Join(strings.Fields(usersJSON), " "), "sandbox_workspace_write.network_access = true\n"),
		"empty containers": all(`{"hooks":{},"permissions":{"allow":[]},"mcpServers":{}}`, "[sandbox_workspace_write]\nwritable_roots = []\n\n[mcp_servers]\n"),
		"byte order mark":  {claudeSettings: "\uFEFF" + usersJSON, codexConfig: "\uFEFF" + usersTOML},
		"root is there":    {codexConfig: "[sandbox_workspace_write]\nwritable_roots = ['~/fleet']\n"},
	}
}

func machineWith(t *testing.T, files map[string]string) *fleettest.Machine {
	m := fleettest.NewMachine(t, "laptop")
	m.Env["FLEET_HOME"] = t.TempDir()
	for path, text := range files {
		m.WriteFile(filepath.Join(m.Home, path), text)
	}
	return m
}

// tree returns each file's content and each empty directory, but not the root.
func tree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if inside, _ := os.ReadDir(filepath.Join(dir, path)); err == nil && len(inside) == 0 && path != "." && path != "fleet" {
			data, _ := os.ReadFile(filepath.Join(dir, path))
			files[path] = entry.Type().String() + string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func wantTree(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if got := tree(t, dir); !maps.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
}

func both(m *fleettest.Machine, flags ...string) string {
	return m.Fleet(append([]string{"setup", "claude"}, flags...)...) + m.Fleet(append([]string{"setup", "codex"}, flags...)...)
}

func TestRemoveGivesTheSettingsBackAsTheyWere(t *testing.T) {
	for name, files := range forms() {
		t.Run(name, func(t *testing.T) {
			m := machineWith(t, files)
			before := tree(t, m.Home)
			testbin.Contains(t, both(m, "--dry-run"), "would create")
			both(m, "--remove")
			wantTree(t, m.Home, before)

			testbin.Contains(t, both(m), "/hooks")
			installed := tree(t, m.Home)
			settings := strings.TrimPrefix(m.ReadFile(filepath.Join(m.Home, claudeSettings)), "\uFEFF")
			if !json.Valid([]byte(settings)) || strings.Contains(installed[codexConfig], "trusted_hash") {
				t.Fatalf("bad settings, or trust granted: %q", installed)
			}
			if name == "CRLF" && strings.Contains(strings.ReplaceAll(settings+installed[codexConfig], "\r\n", ""), "\n") {
				t.Fatal("line endings are mixed")
			}
			if problems := m.Finish(m.Command("fleet", "doctor")).Stdout; strings.Contains(problems, "fleet setup") {
				t.Fatal(problems)
			}
			if again := both(m); strings.Contains(again, "updated") {
				t.Fatal(again)
			}
			both(m, "--remove", "--dry-run")
			wantTree(t, m.Home, installed)

			both(m, "--remove")
			wantTree(t, m.Home, before)
		})
	}
}

func TestRemoveKeepsWhatWasChangedSince(t *testing.T) {
	edit := func(m *fleettest.Machine) {
		for _, file := range []string{claudeSettings, claudeServers, codexHooks} {
			path := filepath.Join(m.Home, file)
			m.WriteFile(path, strings.Replace(m.ReadFile(path), "{", `{"later": true,`, 1))
		}
		m.WriteFile(m.CodexConfig(), "later = 1\n"+m.ReadFile(m.CodexConfig())+"\n# Later.\n[projects.x]\ntrust_level = 'trusted'\n")
	}
	for _, name := range []string{"full", "CRLF", "tabs", "one line", "empty containers"} {
		t.Run(name, func(t *testing.T) {
			m, control := machineWith(t, forms()[name]), machineWith(t, forms()[name])
			both(m)
			edit(m)
			edit(control)
			m.Env["FLEET_ROOT"] = t.TempDir()
			both(m, "--remove")
			got, expected := tree(t, m.Home), tree(t, control.Home)
			for path := range expected {
				if squeezed := strings.Fields; strings.Join(squeezed(got[path]), "") != strings.Join(squeezed(expected[path]), "") || name == "full" && got[path] != expected[path] {
					t.Errorf("%s:\n%s\nwant:\n%s", path, got[path], expected[path])
				}
			}
		})
	}
}

func TestAProjectNeedsNoReceiptAndHoldsNoPathOfOurs(t *testing.T) {
	m := machineWith(t, map[string]string{codexConfig: "[sandbox_workspace_write]\nwritable_roots = ['/srv/mine']\n"})
	users := tree(t, m.Home)
	both(m, "--project")
	wantTree(t, m.Home, users)
	installed := tree(t, m.Project)
	testbin.Contains(t, installed[codexConfig], `["~/fleet", "/srv/mine"]`, `command = "fleet"`)
	testbin.Contains(t, installed[claudeSettings], `"command": "fleet hook"`)

	m.Env["FLEET_HOME"] = t.TempDir() // as in another person's clone
	m.Fleet("setup", "claude", "--project", "--remove")
	for path := range tree(t, m.Project) {
		if strings.Contains(path, "claude") || strings.Contains(path, "mcp") {
			t.Errorf("%s is left", path)
		}
	}
}

func TestALinkIntoDotfilesStaysALink(t *testing.T) {
	m := machineWith(t, map[string]string{"dotfiles/claude.json": usersJSON, ".claude/other": ""})
	target := filepath.Join(m.Home, "dotfiles/claude.json")
	m.Run("ln", "-s", target, filepath.Join(m.Home, claudeSettings))
	m.Run("chmod", "664", target)
	before := tree(t, m.Home)
	m.Fleet("setup", "claude")
	testbin.Contains(t, m.ReadFile(target), "fleet hook")
	testbin.Contains(t, m.Run("ls", "-l", target), "-rw-rw-r--")
	m.Fleet("setup", "claude", "--remove")
	wantTree(t, m.Home, before)
}

func TestAFileThatCannotBeEditedStopsEverything(t *testing.T) {
	for _, c := range []struct{ tool, path, text, cause string }{
		{"claude", claudeServers, "{\n\"a\": oops}", "line 2"},
		{"claude", claudeSettings, "{ // mine\n}", "a comment or a trailing comma"},
		{"claude", claudeSettings, "[]", "one JSON object"},
		{"claude", claudeSettings, `{"hooks": {"Stop": "x"}}`, `"hooks.Stop" has the wrong type`},
		{"claude", claudeSettings, "\xff\xfe{\x00}\x00", "not UTF-8"},
		{"claude", claudeServers, `{"mcpServers": {"fleet": {"command": "fleetctl"}}}`, "another MCP server named fleet"},
		{"claude", claudeServers, "{}", "read-only"},
		{"codex", codexHooks, "\uFEFF{}", "byte order mark"},
		{"codex", codexConfig, "a = 1\nb = \n", "line 2"},
		{"codex", codexConfig, "sandbox_workspace_write = { network_access = true }\n", "inline table"},
		{"codex", codexConfig, "mcp_servers = { a = { command = 'x' } }\n", "inline table"},
		{"codex", codexConfig, "[mcp_servers.fleet]\nurl = 'http://localhost'\n", "another MCP server named fleet"},
	} {
		m := machineWith(t, map[string]string{c.path: c.text})
		if c.cause == "read-only" {
			m.Run("chmod", "444", filepath.Join(m.Home, c.path))
		}
		before := tree(t, m.Home)
		testbin.Contains(t, m.Finish(m.Command("fleet", "setup", c.tool)).Stderr, c.path, c.cause)
		wantTree(t, m.Home, before)
	}
}

func TestDoctorMendsASetupWhoseProgramHasMoved(t *testing.T) {
	m := machineWith(t, forms()["full"])
	old := filepath.Join(t.TempDir(), "it's old", "fleet")
	m.Run("sh", "-c", `mkdir "${0%/*}" && cp "$(command -v fleet)" "$0" && "$0" setup claude && "$0" setup codex`, old)
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(m.ReadFile(filepath.Join(m.Home, claudeSettings))), &settings); err != nil {
		t.Fatal(err)
	}
	m.Run("sh", "-c", settings.Hooks["PostToolUse"][0].Hooks[0].Command)

	m.Run("rm", old, filepath.Join(m.Home, codexHooks))
	testbin.Contains(t, m.Finish(m.Command("fleet", "doctor")).Stdout, "which is gone", "it lacks the UserPromptSubmit hook")
	m.Finish(m.Command("fleet", "doctor", "--fix"))
	for path, text := range tree(t, m.Home) {
		if strings.Contains(text, "s old") {
			t.Errorf("%s still names the old program", path)
		}
	}
	if problems := m.Finish(m.Command("fleet", "doctor")).Stdout; strings.Contains(problems, "fleet setup") {
		t.Fatal(problems)
	}
}

func TestAToolThatIsTooOldIsNamed(t *testing.T) {
	m := machineWith(t, nil)
	m.Install("claude", "echo '2.0.9 (Claude Code)'")
	m.Install("codex", "echo codex-cli 1.0.0")
	const old = "claude-code 2.0.9 is not supported"
	testbin.Contains(t, m.Run("fleet", "setup", "claude"), old, "npm install -g")
	m.Run("fleet", "setup", "codex")
	if problems := m.Finish(m.Command("fleet", "doctor")).Stdout; !strings.Contains(problems, old) || strings.Contains(problems, "codex 1.0.0") {
		t.Error(problems)
	}
}
